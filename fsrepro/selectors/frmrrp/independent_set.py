"""Heaviest independent sets of a graph, by reducing, splitting and branching.

A set of vertices is a Python integer with a bit for each. Vertices are numbered in falling weight,
so a set's lowest bit is its heaviest member.
"""

from collections.abc import Iterator

_DEEPEST = 150  # Nested branches, well inside Python's recursion limit.


def members(vertices: int) -> Iterator[int]:
    """The vertices of a set, heaviest first."""
    while vertices:
        lowest = vertices & -vertices
        yield lowest.bit_length() - 1
        vertices ^= lowest


class OutOfEffortError(Exception):
    """The search has used up the effort that it was given."""


class Graph:
    """`neighbours[v]` is the set of vertices joined to v. `effort` is counted in set operations."""

    def __init__(self, neighbours: list[int], effort: int) -> None:
        self.neighbours = neighbours
        self._effort = effort
        self._gains: list[int] = []
        self._solved: dict[int, tuple[int, int]] = {}

    def clique_leaders(self, vertices: int) -> Iterator[int]:
        """Cover `vertices` with cliques, and yield the heaviest vertex of each.

        An independent set has at most one vertex per clique, so the leaders' weights bound it.
        """
        while vertices:
            yield (vertices & -vertices).bit_length() - 1
            candidates = vertices
            while candidates:
                lowest = candidates & -candidates
                vertices ^= lowest
                candidates &= self.neighbours[lowest.bit_length() - 1]
                self._effort -= 1

    def greedy(self) -> int:
        """Take each vertex, heaviest first, that no earlier choice rules out."""
        chosen = blocked = 0
        for vertex, around in enumerate(self.neighbours):
            if not blocked & (bit := 1 << vertex):
                chosen, blocked = chosen | bit, blocked | around
        return chosen

    def heaviest(self, gains: list[int]) -> int:
        """The best independent set of the first `len(gains)` vertices. Gains are positive."""
        self._gains, self._solved = gains, {}
        return self._solve((1 << len(gains)) - 1, 0)[1]

    def _components(self, vertices: int) -> Iterator[int]:
        while vertices:
            before = vertices
            frontier = vertices & -vertices
            vertices ^= frontier
            while frontier and vertices:
                lowest = frontier & -frontier
                reached = self.neighbours[lowest.bit_length() - 1] & vertices
                vertices ^= reached
                frontier ^= lowest | reached
                self._effort -= 1
            yield before ^ vertices

    def _cannot_beat(self, vertices: int, target: int) -> bool:
        for leader in self.clique_leaders(vertices):
            if (target := target - self._gains[leader]) < 0:
                return False
        return target >= 0

    def _spend(self, operations: int) -> None:
        self._effort -= operations
        if self._effort < 0:
            raise OutOfEffortError

    def _solve(self, vertices: int, depth: int) -> tuple[int, int]:
        """The weight and the members of the best independent set within `vertices`."""
        if depth > _DEEPEST:
            raise OutOfEffortError
        weight = chosen = 0
        untried = vertices
        while untried:  # A vertex worth at least all that it rules out belongs to a best set.
            self._spend(2)
            bit = untried & -untried
            vertex = bit.bit_length() - 1
            around = self.neighbours[vertex] & vertices
            if self._cannot_beat(around, self._gains[vertex]):
                weight, chosen = weight + self._gains[vertex], chosen | bit
                vertices &= ~(around | bit)
            untried &= vertices & ~bit
        for component in self._components(vertices):
            if component not in self._solved:
                self._solved[component] = self._branch(component, depth)
            weight, chosen = (
                weight + self._solved[component][0],
                chosen | self._solved[component][1],
            )
        return weight, chosen

    def _branch(self, component: int, depth: int) -> tuple[int, int]:
        """Try the component with its best-connected vertex, then without it."""
        best = (0, 0)
        while not self._cannot_beat(component, best[0]):
            self._spend(component.bit_count())
            vertex = max(
                members(component), key=lambda v: (self.neighbours[v] & component).bit_count()
            )
            component ^= 1 << vertex
            rest = component & ~self.neighbours[vertex]
            if not self._cannot_beat(rest, best[0] - self._gains[vertex]):
                weight, chosen = self._solve(rest, depth + 1)
                if weight + self._gains[vertex] > best[0]:
                    best = (weight + self._gains[vertex], chosen | 1 << vertex)
            if 2 * rest.bit_count() > component.bit_count():  # Sparse: it may now fall apart.
                if self._cannot_beat(component, best[0]):
                    break
                return max(best, self._solve(component, depth + 1), key=lambda found: found[0])
        return best

"""Find the table among a file's rows: its title, its header and its width."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise

import numpy as np

from fsrepro.reading.columns import MISSING_AMONG_NUMBERS
from fsrepro.reading.context import Cells, Context, ReadError, quoted, tidy

Row = tuple[int, list[str]]  # the line number, and the cells

_HEAD_ROWS = 200
_CELLS_AT_ONCE = 200_000
_NUMBER_OR_DATE = re.compile(r"[-+−(]?[$€£]?[.,]?\d[\d.,:/ T+-]*([eE][-+]?\d+)?[)%€Z]?")


def arrange(rows: Iterable[Row], context: Context, *, expect_header: bool = True) -> Cells:
    """Set aside the title, take the names, and check that every other row is whole."""
    rest = _not_blank(rows)
    head = [(line, list(map(tidy, cells))) for line, cells in islice(rest, _HEAD_ROWS)]
    if not head:
        raise ReadError("The file has no rows.")
    # Of equally common widths the last wins, as a title comes first.
    width = Counter(len(cells) for _, cells in reversed(head)).most_common(1)[0][0]
    used = [
        place
        for place in range(width)
        if any(cells[place] for _, cells in head if len(cells) == width)
    ]
    shortest = used[-1] + 1  # Separators at the end of a row are optional.

    n_title = 0 if context.header is False else _title_length(head, shortest, width, len(used))
    title, (first, *body) = head[:n_title], head[n_title:]
    header = context.header
    if header is None:
        header = _is_header(first, body, context, expected=expect_header)
    if title:
        _skip_title(title, first, context, header=header)
    if header:
        names = stack([first], width, context, shortest)[0][0].tolist()
    else:
        names, body = [f"column_{place + 1}" for place in range(width)], [first, *body]
        doubtful = expect_header and context.header is None
        (context.warnings if doubtful else context.facts).append(
            f"No header: {context.unit} {first[0]} is data, and columns are named by position."
            + " If that is wrong, set `header`." * doubtful
        )
    text, lines = stack(chain(body, rest), width, context, shortest)
    if header and len(used) > 1 and (again := (text == names).all(axis=1)).any():
        raise ReadError(f"The header is repeated on {context.unit} {lines[again][0]}. Delete it.")

    real = (text != "").any(axis=0) | [header and bool(name) for name in names]
    if real.all():
        return Cells(names, text, lines)
    context.facts.append(f"Left out {np.sum(~real)} column(s) with no name and no values.")
    return Cells([names[place] for place in np.flatnonzero(real)], text[:, real], lines)


def stack(
    rows: Iterable[Row], width: int, context: Context, shortest: int | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows as one compact array, and their line numbers. Refuse a ragged row."""

    def whole(line: int, cells: list[str]) -> list[str]:
        if len(cells) == width:
            return cells
        if len(cells) < (shortest or width) or any(map(str.strip, cells[width:])):
            raise ReadError(
                f"{context.unit.title()} {line} has {len(cells)} cell(s), but other rows have "
                f"{width}: {quoted([(context.sep or ' ').join(cells)])}. Mend or delete it, or "
                "set `sep` if the separator is wrong."
            )
        return (cells + [""] * width)[:width]

    blocks, lines, remaining = [], [], _not_blank(rows)
    while block := list(islice(remaining, 1 + _CELLS_AT_ONCE // max(1, width))):
        blocks.append(np.array([whole(*row) for row in block], dtype=np.dtypes.StringDType()))
        lines += [line for line, _ in block]
    if not blocks:
        raise ReadError("The file has column names but no rows of data.")
    return np.concatenate(blocks), np.array(lines)


def _not_blank(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if any(map(str.strip, row[1])))


def _title_length(head: list[Row], shortest: int, width: int, n_used: int) -> int:
    """Count the rows at the top that are too short or too empty to be part of the table."""
    for count, (_, cells) in enumerate(head):
        filled = sum(map(bool, cells))
        sparse = filled < n_used / 2 or (n_used == 2 and filled == 1 and cells[0])
        if len(cells) >= shortest and not any(cells[width:]) and not sparse:
            return count
    return 0


def _skip_title(title: list[Row], first: Row, context: Context, *, header: bool) -> None:
    text = quoted(" ".join(filter(None, cells)) for _, cells in title)
    # A nearly full row may be the real header, with a name too few or too many.
    nearly_full = sum(map(bool, title[-1][1])) >= max(2, len(first[1]) - 1)
    if not header or nearly_full:
        raise ReadError(
            f"{context.unit.title()} {title[-1][0]} does not fit the {len(first[1])} columns "
            f"below it: {text}. Mend it, set `skip_rows` if it is a title, or set `header`."
        )
    context.warnings.append(
        f"Skipped a title above the header on {context.unit} {first[0]}: {text}."
    )


def _is_header(first: Row, body: list[Row], context: Context, *, expected: bool) -> bool:
    """Judge the first row by how each of its cells differs from those below."""
    gaps = MISSING_AMONG_NUMBERS | {marker.lower() for marker in context.missing}
    numbers, n_words, n_above_numbers, n_recurring = [], 0, 0, 0
    for place, cell in enumerate(first[1]):
        if cell.lower() in gaps:
            continue
        if _NUMBER_OR_DATE.fullmatch(cell):
            numbers.append(cell)
            continue
        below = [cells[place] for _, cells in body if place < len(cells)]
        below = [other for other in below if other.lower() not in gaps]
        n_words += 1
        n_recurring += cell in below
        n_above_numbers += 2 * sum(map(bool, map(_NUMBER_OR_DATE.fullmatch, below))) > len(below)

    # Numbers that serve as names, such as years or wavelengths, are in order.
    keys = [(len(re.split("[.,]", number)[0]), number) for number in numbers]
    in_order = all(left < right for left, right in pairwise(keys))
    if n_above_numbers and (in_order or n_above_numbers > len(numbers)):
        return True
    if not numbers:
        return expected and 2 * n_recurring <= n_words
    if n_above_numbers or (expected and in_order and not n_recurring):
        raise ReadError(
            f"{context.unit.title()} {first[0]} could be column names or data: "
            f"{quoted(first[1], 5)}. Set `header` to say which."
        )
    return False

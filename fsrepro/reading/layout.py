"""Find the table among a file's rows: its title, its header and its width."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise

import numpy as np

from fsrepro.reading.columns import MISSING_AMONG_NUMBERS
from fsrepro.reading.context import JOINT, Cells, Context, ReadError, check_cells, quoted, tidy

type Row = tuple[int, list[str]]  # the line number, and the cells

_HEAD_ROWS, _HEAD_COLUMNS = 200, 200  # What the header is judged on.
_MOST_EXTRA_HEADERS = 4
_CELLS_AT_ONCE = 200_000
_NUMBER_OR_DATE = re.compile(r"[-+−(]?[$€£]?[.,]?\d[\d.,:/ T+-]*([eE][-+]?\d+)?[)%€Z]?")
_QUANTITY = re.compile(r"(?i)\W*(\d[\d\W]*\S*|inf(inity)?)")  # such as <5, 3+ or 1 200 kg


def arrange(rows: Iterable[Row], context: Context, *, expect_header: bool = True) -> Cells:
    """Set aside the title, take the names, and check that every other row is whole."""
    rest = _not_blank(_transposed(rows, context) if context.transpose else rows)
    title, head, width, shortest = _survey(rest, context)
    first, *body = head
    header = context.header
    if header is None:
        header = _is_header(*_samples(head, width), context, expected=expect_header)
    if title:
        _skip_title(title, first, context, header=header)
    context.header, stated = header, context.header is not None
    if header:
        names = [tidy(name) for name in stack([first], width, context, shortest)[0]]
        if context.header_rows is None:
            _refuse_more_headers(_samples(head, width)[1], context)
        body = body[(context.header_rows or 1) - 1 :]
    else:
        names, body = [f"column_{place + 1}" for place in range(width)], head
        unsure = expect_header and not stated
        (context.warnings if unsure else context.facts).append(
            f"No header: {context.unit} {first[0]} is data, and columns are named by position."
            + " If that is wrong, set `header=True`." * unsure
        )
    repeated = first[1] if header and shortest > 1 else None
    columns, lines = stack(chain(body, rest), width, context, shortest, repeated)
    real = [
        place
        for place, column in enumerate(columns)
        if (header and names[place]) or column.strip(JOINT + " ")
    ]
    if len(real) < width:
        context.facts.append(f"Left out {width - len(real)} column(s) with no name and no values.")
    return Cells([names[place] for place in real], [columns[place] for place in real], lines)


def _survey(rows: Iterator[Row], context: Context) -> tuple[list[Row], list[Row], int, int]:
    """Take the first rows. Return the title, the others, and their full and least width."""
    head = list(islice(rows, 10))
    if not head:
        raise ReadError("The file has no rows.")
    head += islice(rows, min(_HEAD_ROWS, _CELLS_AT_ONCE // len(head[-1][1])))
    # Of equally common widths the last wins, as a title comes first.
    width = Counter(len(cells) for _, cells in reversed(head)).most_common(1)[0][0]
    check_cells(0, width)
    by_column = list(zip(*(cells for _, cells in head if len(cells) == width), strict=True))
    used = [place for place, column in enumerate(by_column) if any(map(str.strip, column))]
    shortest = used[-1] + 1  # Separators at the end of a row are optional.

    line, names = head[0]
    distinct = len(set(by_column[0])) == len(head) - 1 > 1
    if distinct and len(names) == shortest - 1 > 1 and context.header is not False:
        context.warnings.append(
            f"{context.unit.title()} {line} has one name too few, as R writes it. The first column "
            "is taken to hold the rows' names."
        )
        head[0] = line, ["", *names]
    n_title = 0 if context.header is False else _title_length(head, shortest, width, len(used))
    return head[:n_title], head[n_title:], width, shortest


def _transposed(rows: Iterable[Row], context: Context) -> Iterator[Row]:
    rest = _not_blank(rows)
    title, head, width, shortest = _survey(rest, context)
    if title:
        _skip_title(title, head[0], context, header=True)
    columns = stack(chain(head, rest), width, context, shortest)[0]
    context.unit = "file column"
    context.facts.append("Transposed: each line of the file is a column.")
    return ((place, column.split(JOINT)) for place, column in enumerate(columns, start=1))


def _samples(head: list[Row], width: int) -> tuple[Row, list[Row]]:
    """The first row and those below, tidied, and cut to both ends if they are wide."""
    half = _HEAD_COLUMNS // 2
    places = [place for place in range(width) if not half <= place < width - half]
    first, *body = (
        (line, [tidy(cells[place]) if place < len(cells) else "" for place in places])
        for line, cells in head
    )
    return first, body


def stack(
    rows: Iterable[Row],
    width: int,
    context: Context,
    shortest: int | None = None,
    header: list[str] | None = None,
) -> tuple[list[str], np.ndarray]:
    """Return each column as one string, and the rows' line numbers. Refuse a ragged row."""

    def whole(line: int, cells: list[str]) -> list[str]:
        if cells == header:
            raise ReadError(f"The header is repeated on {context.unit} {line}. Delete it.")
        if len(cells) == width:
            return cells
        if len(cells) < (shortest or width) or any(map(str.strip, cells[width:])):
            raise ReadError(
                f"{context.unit.title()} {line} has {len(cells)} cell(s), but other rows have "
                f"{width}: {quoted([(context.sep or ' ').join(cells)])}. Mend or delete it, or "
                "set `sep` if the separator is wrong."
            )
        return (cells + [""] * width)[:width]

    pieces: list[list[str]] = [[] for _ in range(width)]
    lines, remaining = [], _not_blank(rows)
    while block := list(islice(remaining, 10 + _CELLS_AT_ONCE // max(10, width))):
        by_column = zip(*(whole(*row) for row in block), strict=True)
        for column, cells in zip(pieces, by_column, strict=True):
            column.append(JOINT.join(cells))
        lines.append(np.array([line for line, _ in block]))
    if not lines:
        raise ReadError("The file has column names but no rows of data.")
    # Taken off one by one, so that the text is never held twice.
    return [JOINT.join(pieces.pop()) for _ in range(width)][::-1], np.concatenate(lines)


def _not_blank(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if any(map(str.strip, row[1])))


def _title_length(head: list[Row], shortest: int, width: int, n_used: int) -> int:
    """Count the rows at the top that are too short or too empty to be part of the table."""
    for count, (_, cells) in enumerate(head):
        filled = sum(bool(cell.strip()) for cell in cells)
        sparse = filled < n_used / 2 or (n_used == 2 and filled == 1 and cells[0])
        if len(cells) >= shortest and not "".join(cells[width:]).strip() and not sparse:
            return count
    return 0


def _skip_title(title: list[Row], first: Row, context: Context, *, header: bool) -> None:
    text = quoted(" ".join(filter(None, cells)) for _, cells in title)
    # A nearly full row may be the real header, with a name too few or too many.
    nearly_full = sum(map(bool, title[-1][1])) >= max(2, len(first[1]) - 1)
    if not header or nearly_full:
        raise ReadError(
            f"{context.unit.title()} {title[-1][0]} does not fit the {len(first[1])} columns "
            f"below it: {text}. Mend it or, if it is a title, set "
            f"`skip_rows={title[-1][0]}`."
        )
    context.warnings.append(
        f"Skipped a title above the header on {context.unit} {first[0]}: {text}."
    )


def _is_header(first: Row, body: list[Row], context: Context, *, expected: bool) -> bool:
    """Judge the first row by how each of its cells differs from those below."""
    missing = _missing(context)
    numbers, n_words, n_above_numbers, n_recurring = [], 0, 0, 0
    for place, cell in enumerate(first[1]):
        if cell.lower() in missing:
            continue
        if _NUMBER_OR_DATE.fullmatch(cell):
            numbers.append(cell)
            continue
        below = [cells[place] for _, cells in body]
        below = [other for other in below if other.lower() not in missing]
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
            f"{quoted(first[1], 5)}. Set `header=True` or `header=False`."
        )
    return False


def _refuse_more_headers(body: list[Row], context: Context) -> None:
    """Stop at first rows that are foreign to most of their columns: units, questions, types."""
    missing = _missing(context)
    foreign: list[list[str]] = []
    for count, (_, row) in enumerate(body[:_MOST_EXTRA_HEADERS], start=1):
        votes = []
        for place, cell in enumerate(row):
            below = [cells[place] for _, cells in body[count:]]
            below = [other for other in below if other.lower() not in missing]
            if cell.lower() in missing or not below:
                continue
            if 2 * sum(map(bool, map(_NUMBER_OR_DATE.fullmatch, below))) >= len(below):
                votes.append(not _NUMBER_OR_DATE.fullmatch(cell) and not _QUANTITY.fullmatch(cell))
            elif len(later := below[_MOST_EXTRA_HEADERS:]) >= 3 * len(set(later)) > 0:
                votes.append(cell not in later)
        if 2 * sum(votes) <= len(votes) or sum(votes) < (1 if foreign else 2):
            break
        foreign.append(row)
    if foreign:
        raise ReadError(
            f"{context.unit.title()} {body[0][0]} is unlike the rows below it: "
            f"{quoted(filter(None, foreign[0]))}. If it belongs to the header, set "
            f"`header_rows={1 + len(foreign)}`, or `skip_rows={body[0][0] - 1}` if it holds the "
            "names. "
            + "If the file has a line per variable, set `transpose=True`. "
            * (not context.transpose)
            + "If it is data, set `header_rows=1`."
        )


def _missing(context: Context) -> set[str]:
    return MISSING_AMONG_NUMBERS | {marker.lower() for marker in context.missing}

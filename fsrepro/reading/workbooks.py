"""Read one sheet of a workbook as rows of text."""

import io
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any
from xml.etree import ElementTree

from python_calamine import CalamineError, CellError, SheetVisibleEnum, load_workbook

from fsrepro.reading.context import (
    JOINT,
    Context,
    ReadError,
    check_bytes,
    check_cells,
    number_as_text,
    quoted,
)
from fsrepro.reading.layout import Row

type Place = tuple[int, int]  # row and column, from 0

_ALWAYS_FITS, _MOST_EMPTY_PER_FILLED = 10**6, 100
_ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ODS_VALUE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


@dataclass
class _Survey:
    """What a sheet's XML tells, and calamine either does not or tells only after loading it."""

    n_filled: int = 0
    height: int = 0
    width: int = 0
    uncalculated: list[Place] = field(default_factory=list)
    merged: list[tuple[Place, Place]] = field(default_factory=list)

    def add(self, count: int, last_row: int, last_column: int) -> None:
        self.n_filled += count
        self.height, self.width = max(self.height, last_row + 1), max(self.width, last_column + 1)

    def check(self, name: str) -> None:
        """Loading takes memory for the whole rectangle, however little of it is filled."""
        if self.height * self.width > max(_ALWAYS_FITS, _MOST_EMPTY_PER_FILLED * self.n_filled):
            raise ReadError(
                f"Sheet {name!r} reaches to {_address((self.height - 1, self.width - 1))}, with "
                f"only {self.n_filled:,} filled cell(s). Past {_ALWAYS_FITS:,} cells, the limit is "
                f"one filled in {_MOST_EMPTY_PER_FILLED}. Delete the stray cells."
            )
        check_cells(self.height * self.width)


def workbook_rows(content: bytes, context: Context) -> Iterator[Row]:
    """The rows of the sheet asked for, or else of the fullest visible one."""
    try:
        surveys, is_ods = _surveys(content)
        book = load_workbook(io.BytesIO(content))
        name = _choose_sheet(book, surveys, context)
        surveys[name].check(name)
        sheet = book.get_sheet_by_name(name, load_merged_cells=not is_ods)
        rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    except (CalamineError, zipfile.BadZipFile, zlib.error, SyntaxError, KeyError) as error:
        raise ReadError(f"This is not a whole workbook: {error}.") from error
    context.unit = "row"
    context.facts.append(f"Workbook, sheet {name!r}.")
    _fill_merged(rows, surveys[name].merged if is_ods else sheet.merged_cell_ranges)
    if formulas := surveys[name].uncalculated:
        context.warnings.append(
            f"{len(formulas):,} formula(s), from {_address(formulas[0])} on, were never calculated "
            "and have no true value. Open the workbook in a spreadsheet program, and save it."
        )
    return islice(_as_text(rows, context), context.skip_rows, None)


def _choose_sheet(book: Any, surveys: dict[str, _Survey], context: Context) -> str:
    if context.sheet is not None:
        if context.sheet not in book.sheet_names:
            known = quoted(book.sheet_names, 20)
            raise ReadError(f"There is no sheet {context.sheet!r}, only {known}.")
        return context.sheet
    if not surveys:  # The old .xls, whose sheets are small
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            surveys[name] = _Survey(n_filled=sheet.height * sheet.width)
    shown = {s.name: s.visible == SheetVisibleEnum.Visible for s in book.sheets_metadata}
    name = max(shown, key=lambda name: (shown[name], surveys[name].n_filled))
    if others := [other for other in shown if other != name and surveys[other].n_filled]:
        context.warnings.append(
            f"Read the largest visible sheet, {name!r}, and not {quoted(others)}. "
            "Set `sheet` to choose."
        )
    return name


def _fill_merged(rows: list[list[Any]], ranges: list[tuple[Place, Place]]) -> None:
    for (top, left), (bottom, right) in ranges:
        if top >= len(rows) or left >= len(rows[top]):
            continue
        if right > left and sum(cell != "" for cell in rows[top]) == 1:
            continue  # A title, which would look like a row of names.
        for row in rows[top : bottom + 1]:
            row[left : right + 1] = [rows[top][left]] * len(row[left : right + 1])


def _as_text(rows: list[list[Any]], context: Context) -> Iterator[Row]:
    errors = []
    for number, row in enumerate(rows):
        for place, cell in enumerate(row):
            if type(cell) is float:
                # `decimal` is for cells typed as text, and must not turn a true 1.234 into 1234.
                row[place] = number_as_text(cell, context.decimal or ".")
            elif type(cell) is CellError:
                errors.append(f"{cell.value} in {_address((number, place))}")
                row[place] = "#N/A"
            else:
                row[place] = str(cell).replace(JOINT, "")
        yield number + 1, row
    if errors:
        context.warnings.append(
            f"{len(errors):,} cell(s) hold an error, and are read as missing: {quoted(errors)}."
        )


def _address(place: Place) -> str:
    letters, column = "", place[1] + 1
    while column:
        column, letter = divmod(column - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return f"{letters}{place[0] + 1}"


def _surveys(content: bytes) -> tuple[dict[str, _Survey], bool]:
    """Survey each sheet of a zipped workbook, and tell whether it is OpenDocument."""
    surveys: dict[str, _Survey] = defaultdict(_Survey)
    if not content.startswith(b"PK"):
        return surveys, False
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()))
        if damaged := archive.testzip():  # which also finds a size that is not true
            raise zipfile.BadZipFile(damaged)
        if "content.xml" in archive.namelist():
            for name, survey in _survey_ods(archive.open("content.xml")):
                survey.check(name)  # calamine loads all of this format's sheets at once.
                surveys[name] = survey
            if not surveys:
                raise zipfile.BadZipFile("it has no sheet")
            return surveys, True
        links = ElementTree.parse(archive.open("xl/_rels/workbook.xml.rels")).getroot()
        targets = {link.get("Id"): link.attrib["Target"] for link in links}
        for sheet in ElementTree.parse(archive.open("xl/workbook.xml")).iterfind(".//{*}sheet"):
            target = next(targets[v] for key, v in sheet.items() if key.endswith("}id"))
            member = target[1:] if target.startswith("/") else f"xl/{target}"
            surveys[sheet.attrib["name"]] = _survey_xlsx(archive.open(member))
    return surveys, False


def _survey_xlsx(xml: Any) -> _Survey:
    survey, row, zeros, any_result = _Survey(), -1, [], False
    for _, element in ElementTree.iterparse(xml):
        if not element.tag.endswith("}row"):
            continue
        space, row = element.tag.removesuffix("row"), int(element.get("r", row + 2)) - 1
        filled = [(place, cell) for place, cell in enumerate(element) if len(cell)]
        if filled:
            survey.add(len(filled), row, _column(*filled[-1]))
        for place, cell in filled:
            if cell[0].tag == space + "f":
                value = cell.findtext(space + "v")
                if value == "0":
                    zeros.append((row, _column(place, cell)))
                elif value or cell.get("t") == "str":
                    any_result = True
                else:
                    survey.uncalculated.append((row, _column(place, cell)))
        element.clear()
    if len(zeros) > 1 and not any_result:  # Some programs save 0 for every formula.
        survey.uncalculated += zeros
    return survey


def _column(place: int, cell: ElementTree.Element) -> int:
    letters = re.sub("[^A-Z]", "", cell.get("r", ""))
    number = sum((ord(letter) - ord("A") + 1) * 26**n for n, letter in enumerate(letters[::-1]))
    return number - 1 if letters else place


def _survey_ods(xml: Any) -> Iterator[tuple[str, _Survey]]:
    def number(element: ElementTree.Element, of: str) -> int:
        return int(element.get(f"{_ODS_TABLE}number-{of}", 1))

    survey, row = _Survey(), 0
    for _, element in ElementTree.iterparse(xml):
        if element.tag == _ODS_TABLE + "table":
            yield element.attrib[_ODS_TABLE + "name"], survey
            survey, row = _Survey(), 0
        elif element.tag == _ODS_TABLE + "table-row":
            height, column = number(element, "rows-repeated"), 0
            for cell in element:
                width = number(cell, "columns-repeated")
                down, across = number(cell, "rows-spanned") - 1, number(cell, "columns-spanned") - 1
                if down or across:
                    survey.merged.append(((row, column), (row + down, column + across)))
                if cell.get(_ODS_VALUE):
                    survey.add(height * width, row + height - 1, column + width - 1)
                elif cell.get(_ODS_TABLE + "formula") and not len(cell):
                    survey.uncalculated.append((row, column))
                column += width
            row += height
            element.clear()

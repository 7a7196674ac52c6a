"""ARFF, workbooks, Parquet, and the limits on size."""

import gzip
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from fsrepro.reading import ReadError, ReadWarning, context, formats

pytestmark = pytest.mark.filterwarnings("ignore::fsrepro.reading.ReadWarning")


@pytest.mark.parametrize(
    ("pattern", "cell", "date"),
    [
        ("yy-MM-dd", "24-01-02", "2024-01-02"),
        ("yy-MM-dd", "62-01-02", "1962-01-02"),
        ("MM.dd.yyyy", "01.02.2024", "2024-01-02"),
        ("yyyyMMdd", "20240102", "2024-01-02"),
        ("dd/MM/yyyy", "02/01/2024", "2024-01-02"),
        ('''"d MMM yyyy 'at' h:mm a"''', "'2 Jan 2024 at 3:04 PM'", "2024-01-02 15:04"),
        ("", "2024-01-02T03:04:05", "2024-01-02 03:04:05"),
    ],
)
def test_arff_dates_follow_their_declared_format(pattern, cell, date, read):
    text = f"@relation r\n@attribute d date {pattern}\n@data\n{cell}\n?\n"
    assert read(text, "t.arff", first_year=1950)["d"].tolist() == [pd.Timestamp(date), pd.NaT]


def test_arff_is_read_as_weka_reads_it(read):
    text = (
        "@relation r\n@attribute\t'it\\'s'\tnumeric % size\n@attribute c {'a, b',\"5%\" , z}\n"
        "@attribute s string\n@data % here\n1.5,'a, b',x,\n2\t'5%'\t'y\\'s' % note\n"
        "?, z, x, {0.5}\n% only a comment\n{0 4, 2 w}\n{1 z, 2 w}, {2}\n"
    )
    with pytest.warns(ReadWarning, match="weights"):
        table = read(text, "t.arff")
    np.testing.assert_array_equal(table["it's"], [1.5, 2, np.nan, 4, 0])
    assert table["c"].tolist() == ["a, b", "5%", "z", "a, b", "z"]
    assert table["s"].tolist() == ["x", "y's", "x", "w", "w"]


@pytest.mark.parametrize(
    ("row", "message"),
    [("x,a", "'x' on line 5"), ("1,c", "'c' on line 5"), ("1", "Line 5"), ("{7 1}", "Line 5")],
)
def test_arff_that_breaks_its_declarations_names_the_line(row, message, read):
    with pytest.raises(ReadError, match=message):
        read(f"@relation r\n@attribute n real\n@attribute c {{a,b}}\n@data\n{row}\n", "t.arff")


def workbook(rows, change=lambda book: None):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    change(book)
    book.save(file)
    return file.getvalue()


def ods(rows):
    file, spaces = io.BytesIO(), "urn:oasis:names:tc:opendocument:xmlns"
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content xmlns:office="{spaces}:office:1.0" '
            f'xmlns:table="{spaces}:table:1.0"><table:table table:name="s">{rows}</table:table>'
            "</office:document-content>",
        )
    return file.getvalue()


def test_merged_cells_are_filled_but_a_merged_title_stays_one(read):
    def merge(book):
        for cells in "A1:C1", "A3:A4", "B5:C5":
            book.active.merge_cells(cells)

    rows = [["Sales"], ["town", "a", "b"], ["Ulm", 1, 2], [None, 3, 4], ["Bonn", 5]]
    table = read(workbook(rows, merge), "t.xlsx")
    assert table.to_dict("list") == {"town": ["Ulm", "Ulm", "Bonn"], "a": [1, 3, 5], "b": [2, 4, 5]}


@pytest.mark.parametrize(
    ("cell", "message"), [("#DIV/0!", "'#DIV/0! in B3'"), ("=A3*2", "from B3 on, were never")]
)
def test_a_cell_without_a_value_is_named(cell, message, read):
    with pytest.warns(ReadWarning, match=message):
        table = read(workbook([["a", "b"], [1, 2], [3, cell]]), "t.xlsx")
    np.testing.assert_array_equal(table["b"], [2, np.nan])


def test_a_hidden_sheet_is_read_only_on_request(read):
    def hide(book):
        book.create_sheet("old").sheet_state = "hidden"
        for row in [["x", "y"], *[[1, 2]] * 9]:
            book["old"].append(row)

    content = workbook([["a", "b"], [1, 2]], hide)
    assert read(content, "t.xlsx").columns.tolist() == ["a", "b"]
    assert len(read(content, "t.xlsx", sheet="old")) == 9


def test_a_workbooks_text_is_no_decimal_point_beside_decimal_commas(read):
    with pytest.raises(ReadError, match="`decimal="):
        read(workbook([["a", "b"], ["1.250", "0,5"], ["980", "2"]]), "t.xlsx")
    table = read(workbook([["a", "b"], [1.234, "0,5"], [980, "2"]]), "t.xlsx")
    assert table["a"].tolist() == [1.234, 980]


def test_opendocument_merges_and_stray_cells(read):
    one = '<table:table-cell office:value-type="float" office:value="7" {}/>'.format
    row = "<table:table-row>{}</table:table-row>".format
    rows = row(one('table:number-rows-spanned="2"') + one(""))
    rows += row("<table:covered-table-cell/>" + one(""))
    assert read(ods(rows), "t.ods", header=False).to_numpy().tolist() == [[7, 7], [7, 7]]
    far = row("<table:table-cell/>").replace(">", ' table:number-rows-repeated="1000000">', 1)
    with pytest.raises(ReadError, match="reaches to B1000003"):
        read(ods(rows + far + row(one(""))), "t.ods")


def test_a_stray_cell_far_away_is_refused_but_a_stray_style_is_not(read):
    rows = [["a", "b"], [1, 2]]
    with pytest.raises(ReadError, match="reaches to Z1048576"):
        read(workbook(rows, lambda book: book.active.cell(1048576, 26, "x")), "t.xlsx")
    styled = workbook(rows, lambda book: setattr(book.active["Z1048576"], "number_format", "0.0"))
    assert read(styled, "t.xlsx").shape == (1, 2)


def test_parquet_columns_of_lists_are_named_and_left_out(read):
    table = pd.DataFrame({"tags": [[1], [2, 3]], "n": [1, 2], "who": [{"a": 1}, None]})
    with pytest.warns(ReadWarning, match="'tags' holds lists"):
        found = read(table.to_parquet(), "t.parquet", nominal=["tags"])
    assert found.columns.tolist() == ["n"]


FILES = {
    "t.csv.gz": lambda table: gzip.compress(table.to_csv().encode()),
    "t.parquet": lambda table: table.to_parquet(),
    "t.xlsx": lambda table: workbook(table.to_numpy().tolist()),
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(("limit", "message"), [("MAX_BYTES", "GB"), ("MAX_CELLS", "cells")])
def test_a_file_past_a_limit_is_refused(name, limit, message, read, monkeypatch):
    content = FILES[name](pd.DataFrame(np.arange(3000.0).reshape(-1, 3), columns=[*"abc"]))
    most = len(content) if limit == "MAX_BYTES" else 2000
    for module in context, formats:
        monkeypatch.setattr(module, limit, most, raising=False)
    with pytest.raises(ReadError, match=f"{message}, .*the limit"):
        read(content, name)

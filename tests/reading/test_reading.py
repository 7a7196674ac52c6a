import gzip
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fsrepro import load_dataset, read_table
from fsrepro.datasets.resources import resource_dir
from fsrepro.reading import ReadError, ReadWarning, find_column
from fsrepro.reading.spellings import parse_numbers, parse_plain_numbers, plain_mark

pytestmark = pytest.mark.filterwarnings("ignore::fsrepro.reading.ReadWarning")

CLEAN = """city,joined,income,visits,label
Köln,2024-01-15,52000.5,3,yes
Paris,2024-02-03,1250,0,no
Málaga,2023-12-28,,12,yes
Köln,2022-07-04,-0.25,7,no
"""
EXPECTED = pd.DataFrame(
    {
        "city": pd.Categorical(["Köln", "Paris", "Málaga", "Köln"]),
        "joined": pd.to_datetime(["2024-01-15", "2024-02-03", "2023-12-28", "2022-07-04"]).as_unit(
            "us"
        ),
        "income": [52000.5, 1250, np.nan, -0.25],
        "visits": [3, 0, 12, 7],
        "label": pd.Categorical(["yes", "no", "yes", "no"]),
    }
)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
ARFF = """% A comment
@RELATION people
@ATTRIBUTE city {Köln, Málaga, Paris}
@ATTRIBUTE 'joined' DATE "yyyy-MM-dd"
@ATTRIBUTE income INTEGER
@ATTRIBUTE visits REAL
@ATTRIBUTE label {no, yes}
@DATA
""" + CLEAN.partition("\n")[2].replace(",,", ",?,")


SAME_TABLE = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned": CLEAN.replace(",,", ",?,").replace(",", "   "),
    "decimal commas": GERMAN,
    "thousands points": GERMAN.replace("52000", "52.000").replace("1250", "1.250"),
    "thousands commas": CLEAN.replace("52000.5", '"52,000.5"'),
    "currency": CLEAN.replace("52000.5", '"$52,000.50"').replace("-0.25", "-$0.25"),
    "sep line": "sep=;\n" + GERMAN,
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows": GERMAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "decomposed accent": CLEAN.replace("ö", "o\u0308", 1),
    "padded": CLEAN.replace(",", " , "),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,,,\n  \n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators in data only": CLEAN.replace("\n", ",\n").replace("label,", "label"),
    "title": "Customers, spring\nExported,2024-05-01\n\n" + CLEAN,
    "padded title": "Customers;;;;\n;;;;\n" + GERMAN,
    "gap spelt out": CLEAN.replace(",,", ",N/A,"),
}


@pytest.mark.parametrize("kind", SAME_TABLE)
def test_other_spellings_give_the_clean_table(kind, read):
    pd.testing.assert_frame_equal(read(SAME_TABLE[kind]), EXPECTED)


def test_other_formats_give_the_clean_table(read):
    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        pd.DataFrame({"Notes": ["none"]}).to_excel(writer, sheet_name="About", index=False)
        EXPECTED.to_excel(writer, sheet_name="Data", index=False, startrow=2, startcol=1)
    for table in (
        read(gzip.compress(CLEAN.encode()), "table.CSV.GZ"),
        read(book.getvalue(), "table.xlsx"),
        read(EXPECTED.astype({"joined": str, "city": str}).to_parquet(), "table.parquet"),
        read(ARFF, "table.arff").astype({"visits": int}),
    ):
        pd.testing.assert_frame_equal(table, EXPECTED)
    assert read(book.getvalue(), "table.xlsx", sheet="About").columns.tolist() == ["Notes"]


def test_a_decimal_comma_leaves_a_workbooks_own_numbers_alone(read):
    book = io.BytesIO()
    pd.DataFrame({"a": [1.234, "2,5"], "b": ["x", "y"]}).to_excel(book, index=False)
    assert read(book.getvalue(), "t.xlsx", decimal=",")["a"].tolist() == [1.234, 2.5]


def test_the_quick_path_for_plain_numbers_agrees_with_the_full_one(read):
    text = "a,b,c,d,e\n1,1.0,-0.125,,1e-07\n-20,3.0,,,1.234\n"
    assert plain_mark("-0.125\0NA\0") == (".", True)
    pd.testing.assert_frame_equal(
        read(text), read(text, missing=["unused", "1.2", "-2", "3.", "-0"]), check_exact=True
    )


def test_keel_declares_names_and_types(read):
    table = read(
        "@relation r\n@attribute Age integer [1, 99]\n@attribute Class{0, 1}\n"
        "@inputs Age\n@outputs Class\n@data\n30, 1\n<null>, 0\n",
        "table.dat",
    )
    np.testing.assert_array_equal(table["Age"], [30, np.nan])
    assert table["Class"].cat.categories.tolist() == [0, 1]


def test_a_bundled_file_reads_as_load_dataset_gives_it():
    X, _ = load_dataset("autos")
    table = read_table(resource_dir("data") / "autos.csv.gz")
    pd.testing.assert_frame_equal(table[X.columns], X, check_dtype=False)


@pytest.mark.parametrize(
    ("content", "name", "first_name", "n_rows"),
    [
        ("b,30.8,+\na,?,-\nb,24.5,+\n", "t.data", "column_1", 3),
        ("x,s,p\ny,f,e\nz,g,e\n", "t.data", "column_1", 3),
        ("x,s,p\nx,s,e\nb,s,p\n", "t.csv", "column_1", 3),
        ("5.1,3.5,a\n4.9,3,a\n", "t.csv", "column_1", 2),
        ("5,1;3,5\n4,9;3,0\n4,7;3,2\n", "t.csv", "column_1", 3),
        ("age,class\n3,a\n4,b\n", "t.data", "age", 2),
        ("shape,colour\nx,s\nb,s\n", "t.csv", "shape", 2),
        ("0,1,target\n5.1,3.5,0\n4.9,3,1\n", "t.csv", "0", 2),
        (",size\n0,5\n1,7\n", "t.csv", "Unnamed: 0", 2),
    ],
)
def test_the_header_is_found_and_no_row_is_lost(content, name, first_name, n_rows, read):
    table = read(content, name)
    assert (table.columns[0], len(table)) == (first_name, n_rows)


@pytest.mark.parametrize("sep", ",;\t|")
def test_awkward_text_does_not_hide_the_separator(sep, read):
    cells = ["Lee, Ann", 'say "hi"', "C:\\d", "x; y", "O'Neil"]
    table = pd.DataFrame({"a (b, c)": cells, "\"q\" 's'\\f": cells[::-1], "n 1": range(5)})
    found = read("Export 2024\n\n" + table.to_csv(sep=sep, index=False))
    assert found.to_dict("list") == table.to_dict("list")


def test_repeated_names_are_numbered(read):
    with pytest.warns(ReadWarning, match="occur twice"):
        table = read("a,a,a (2),b\n1,2,3,4\n")
    assert table.iloc[0].to_dict() == {"a": 1, "a (3)": 2, "a (2)": 3, "b": 4}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a,b\n", "no rows of data"),
        (b"PK\x03\x04\x00\x00\x81\x00", "not plain text"),
        (CLEAN + "Rome,2024-01-01\n", "Line 6 has 2 cell"),
        (CLEAN + "Rome,2024-01-01,1,5,2,no\n", "Line 6 has 6 cell"),
        (CLEAN.replace("Paris", '"Paris'), "Line 3 has a stray or unclosed quote"),
        (CLEAN.replace("1250", "12S0"), "'income' has '12S0' on line 3"),
        (CLEAN.replace("2024-02-03", "2024-02-30"), "'joined' has '2024-02-30' on line 3"),
        (CLEAN.replace("label\n", "label\n,,EUR,count,\n"), "Line 2 is unlike.*`header_rows=2`"),
        (CLEAN + CLEAN, "header is repeated on line 6"),
        (CLEAN + "Total,,53250.25,22,\n", "Line 6 holds totals"),
        (CLEAN.replace("city,", ""), "Line 1 does not fit"),
        ("Title\n1,9,2\n3,4,5\n", "Line 1 does not fit"),
        ("land,2019,2020\nPeru,1,2\nMali,3,4\n", "Line 1 could be column names or data"),
        ("9,x,1\n1,2,3\n4,5,6\n", "Line 1 could be column names or data"),
        ("a;b\n1.234;x\n980;y\n", "'1.234' on line 2.*`decimal="),
        ('a,b\n"1,234",x\n980,y\n', "'1,234' on line 2.*`decimal="),
        ("a,b\n01/02/2024,x\n03/04/2024,y\n", "'01/02/2024' on line 2.*`dayfirst="),
        ("a,b\n13/02/2024,x\n03/14/2024,y\n", "'03/14/2024' on line 3"),
    ],
)
def test_what_cannot_be_read_with_confidence_names_the_cause(content, message, read):
    with pytest.raises(ReadError, match=message):
        read(content)


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.csv.gz", "t.arff"])
def test_a_file_that_belies_its_extension_is_refused(name, read):
    with pytest.raises(ReadError, match="This is not"):
        read(CLEAN, name)


def test_options_settle_what_the_file_leaves_open(column, read):
    assert column("1.234", "980", separator=";", decimal=",").tolist() == [1234, 980]
    assert column("1.234", "980", separator=";", decimal=".").tolist() == [1.234, 980]
    assert column("01/02/2024", dayfirst=True)[0] == pd.Timestamp("2024-02-01")
    assert column("01/02/2024", dayfirst=False)[0] == pd.Timestamp("2024-01-02")
    assert column("007", "12", nominal=["x"]).tolist() == ["007", "12"]
    assert column("-999", "-999.0", "5", missing=[-999]).isna().tolist() == [True, True, False]
    assert read("a,b\nЖук,1\n".encode("cp1251"), encoding="cp1251")["a"][0] == "Жук"
    assert len(read("1,2,3,4,5\n" + CLEAN, skip_rows=1)) == 4


def test_another_column_can_prove_the_decimal_mark(read):
    assert read("a;b\n1.234;0,5\n980;2\n")["a"].tolist() == [1234, 980]
    assert read("a;b\n1.234;0.5\n980;2\n")["a"].tolist() == [1.234, 980]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["12%", "7.5 %"], [12, 7.5]),
        (["70 kg", "81 kg"], [70, 81]),
        (["−1.5", "1e3", "1 234.5"], [-1.5, 1000, 1234.5]),
        (["TRUE", "false"], [True, False]),
        (["NA", "EU"], ["NA", "EU"]),
        (["None", "Nan", "-", "+"], ["None", "Nan", "-", "+"]),
        (["A11", "A12"], ["A11", "A12"]),
        (["1.2.10", "1.3.11"], ["1.2.10", "1.3.11"]),
        (["9007199254740993", "9007199254740992"], ["9007199254740993", "9007199254740992"]),
        (["01/02/2024", "31/01/2024"], pd.to_datetime(["2024-02-01", "2024-01-31"]).tolist()),
        (["01.02.2024", "2024-01-02"], pd.to_datetime(["2024-02-01", "2024-01-02"]).tolist()),
        (["3 Feb 2024", "Feb 3, 2024", "2024-02-03T01:00+01:00"], [pd.Timestamp("2024-02-03")] * 3),
        (["9:30", "14:00:00"], [pd.Timedelta(hours=9.5), pd.Timedelta(hours=14)]),
    ],
)
def test_values(cells, values, column):
    assert column(*cells).tolist() == values


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["0", "1", "2", "3+"] * 3, r"'3\+' on line 5.*read as categories"),
        (["01234", "75001"], "read as a number"),
        (["#DIV/0!", "2"], "read as missing"),
        (["70 kg", "150 lb", "71 kg", "72 kg", "160 lb"], "mixes the units 'kg', 'lb'"),
        (["Yes", "yes"], "count as different values"),
        (["5 inch,a\n6 inch", "b"], "stray quote"),
    ],
)
def test_assumptions_are_never_silent(cells, message, column):
    with pytest.warns(ReadWarning, match=message):
        column(*cells)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.floats(allow_nan=False), min_size=1, max_size=8))
def test_numbers_survive_to_the_last_bit(values):
    column = "\0".join(map(repr, values))
    assert plain_mark(column)[0] is None or parse_plain_numbers(column).tolist() == values
    assert parse_numbers([repr(v) for v in values], ".").tolist() == values
    assert parse_numbers([repr(v).replace(".", ",") for v in values], ",").tolist() == values


def test_columns_are_found_by_name_or_position():
    names = ["2", "Income", "label"]
    assert [find_column(names, wanted) for wanted in ("2", 2, "3", "-1")] == [
        "2",
        "Income",
        "label",
        "label",
    ]
    with pytest.raises(ReadError, match="Did you mean 'Income'"):
        find_column(names, "incme")
    with pytest.raises(ReadError, match="count from 1 to 3"):
        find_column(names, 0)


def test_a_wide_file_and_a_long_cell(read):
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(4, 20_000))).add_prefix("gene ")
    pd.testing.assert_frame_equal(read(wide.to_csv(index=False)), wide)
    assert read(wide.to_csv(index=False, sep=";", decimal=",")).equals(wide)
    for cell in "x" * 200_000, "some, more; words\n" * 20_000 + ".":
        table = pd.DataFrame({"note": [cell, "b"], "n": [1, 2]})
        assert read(table.to_csv(index=False)).to_dict("list") == table.to_dict("list")


@pytest.mark.parametrize(
    ("cells", "options", "dates"),
    [
        (["15/03/62", "20/07/85"], {}, ["1962-03-15", "1985-07-20"]),
        (["03/15/62 14:30", "7/2/05 9:00"], {}, ["1962-03-15 14:30", "2005-07-02 09:00"]),
        (["15-Mar-62", "1-Feb-24"], {}, ["1962-03-15", "2024-02-01"]),
        (["24-01-31", "23-12-01"], {"yearfirst": True}, ["2024-01-31", "2023-12-01"]),
        (["24.01.31", "1.2.2020"], {"dayfirst": True}, ["2031-01-24", "2020-02-01"]),
    ],
)
def test_two_digit_years_need_the_users_word(cells, options, dates, column):
    with pytest.raises(ReadError, match=r"line 2.*two-digit year is ambiguous.*`first_year=1940`"):
        column(*cells)
    if options:
        with pytest.raises(ReadError, match=f"`{next(iter(options))}=True`"):
            column(*cells, first_year=1940)
    assert column(*cells, first_year=1940, **options).tolist() == list(map(pd.Timestamp, dates))


def test_codes_that_look_like_short_dates_stay_codes(column):
    assert column("20-45-67", "40-11-09", "77-91-30").dtype == "category"


def test_a_point_beside_decimal_commas_is_not_taken_for_one(read):
    with pytest.raises(ReadError, match=r"'1\.250' on line 2.*`decimal="):
        read('a,b\n1.250,"0,5"\n980,"2,25"\n')
    assert read('a,b\n1.250,"0,5"\n980,"2,25"\n', decimal=",")["a"].tolist() == [1250, 980]
    assert read("a\tb\n1.250\t0,5\n980\t2\n")["a"].tolist() == [1250, 980]


@pytest.mark.parametrize("cells", [["0.5", "50%"], ["5 k", "500"], ["5%"] * 9 + ["0.05"]])
def test_a_unit_on_only_some_cells_is_not_dropped(cells, column):
    with pytest.warns(ReadWarning, match="mixes the units"):
        assert column(*cells).tolist() == cells


def test_only_words_are_offered_as_missing_markers(column):
    with pytest.raises(ReadError, match=r"`missing=\['unknown'\]`"):
        column(*"123456", "unknown")
    with pytest.warns(ReadWarning, match="categories.$"):
        column(*"123456", "A/5 21171", "PC 17599", "C 123")


ANSWERS = "agree,no,often\ndisagree,yes,never\nagree,yes,often\n" * 5
MORE_HEADERS = {
    "survey": ("Q1,Q2,Q3\nDo you agree?,Do you smoke?,How often?\n" + ANSWERS, 2, 15),
    "survey of numbers": ("Q1,Q2\nYour age,Your size\n30,1.8\n40,1.7\n", 2, 2),
    "Orange": ("a\tb\ty\nc\tc\td\n\t\tclass\n" + "1\t2\tu\n3\t4\tv\n" * 8, 3, 16),
    "Orange, all text": ("a,b,y\nd,d,d\n,,class\n" + ANSWERS, 3, 15),
}


@pytest.mark.parametrize("kind", MORE_HEADERS)
def test_more_header_rows_never_become_data(kind, read):
    content, count, n_rows = MORE_HEADERS[kind]
    with pytest.raises(ReadError, match=f"Line 2 is unlike.*set `header_rows={count}`"):
        read(content)
    assert len(read(content, header_rows=count)) == n_rows


@pytest.mark.parametrize("sep", " \t,")
def test_rs_row_names_have_no_header_cell(sep, read):
    table = read('"x" "y"\n"1" 0.5 "a"\n"2" 1.5 "b"\n"3" 2 "a"\n'.replace(" ", sep), "t.txt")
    assert table.to_dict("list") == {"Unnamed: 0": [1, 2, 3], "x": [0.5, 1.5, 2], "y": [*"aba"]}


@pytest.mark.parametrize("place", [0, 15, 30])
@pytest.mark.parametrize("corner", ["gene,", ""])
def test_genes_in_rows(place, corner, read):
    lines = [f"g{n},{n}.5,1,2,3\n" for n in range(30)]
    lines.insert(place, "class,ALL,AML,ALL,AML\n")
    content = corner + "s1,s2,s3,s4\n" + "".join(lines)
    with pytest.raises(ReadError, match="`transpose=True`"):
        read(content)
    table = read(content, transpose=True)
    assert table.shape == (4, 32)
    assert table["class"].tolist() == ["ALL", "AML"] * 2
    assert table["g7"].tolist() == [7.5, 1, 2, 3]

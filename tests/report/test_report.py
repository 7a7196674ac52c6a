import csv
import io
from html.parser import HTMLParser

import nbformat
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.metrics import balanced_accuracy_score
from sklearn.tree import DecisionTreeClassifier

from fsrepro import MRMR, SelectorCV, load_dataset, read_table
from fsrepro.cli import main
from fsrepro.cli.select import MARK, with_option_flags
from fsrepro.report.findings import Findings
from fsrepro.report.holdout import ALL, CHANCE, KEPT, balanced_means, held_out_scores
from fsrepro.report.page import write_report
from fsrepro.report.problem import frame_problem

pytestmark = pytest.mark.filterwarnings("ignore::fsrepro.reading.ReadWarning")

AWKWARD = ["<script>alert(1)</script>", "=1+1", r"$a_b$ \frac{", "{{ 7 * 7 }}", "年齢"]


def customers(n=200):
    rng = np.random.default_rng(0)
    left = np.arange(n) >= 0.6 * n  # Sorted by class, so the row number predicts it.
    columns = {"spend": rng.normal(2 * left), "age": rng.normal(size=n), "shoe": rng.random(n)}
    return pd.DataFrame({**columns, "left": np.where(left, "yes", "no")})


def investigate(path, target, **options):
    problem = frame_problem(read_table(path), target, **options)
    tree = DecisionTreeClassifier(max_depth=2, random_state=0)
    selector = SelectorCV(estimator=tree, selectors={"MRMR": MRMR()}, must_keep=problem.must_keep)
    selector.fit(problem.X, problem.y, problem.groups)
    return Findings(path.name, {}, problem, selector, held_out_scores(selector, problem))


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, text):
        self.texts.append((self.lasttag, text))


@pytest.mark.parametrize(
    ("name", "make", "kind"),
    [
        ("no", lambda t: np.arange(len(t)), "identifier"),
        ("email", lambda t: pd.Categorical([f"{i}@x" for i in t.index]), "identifier"),
        ("household_id", lambda t: t.index // 4, "identifier"),
        ("status", lambda t: pd.Categorical(t["left"].map({"yes": "gone", "no": "here"})), "leak"),
        ("refund", lambda t: (t["left"] == "yes") * (1 + t["shoe"]), "leak"),
        ("closed", lambda t: t["age"].where(t["left"] == "yes"), "leak"),
        ("seen", lambda t: pd.date_range("2020-01-01", periods=len(t)), "leak"),
    ],
)
def test_leaks_and_identifiers_are_set_aside_unless_kept(name, make, kind):
    table = customers().assign(**{name: make})
    problem = frame_problem(table, "left")
    assert [(flag.column, flag.kind) for flag in problem.flags] == [(name, kind)]
    assert problem.X.columns.tolist() == ["spend", "age", "shoe"]
    assert name in frame_problem(table, "left", keep=[name]).X


def test_gaps_that_give_away_one_class_of_three():
    table = customers().assign(left=np.arange(200) % 3)
    table["closed"] = table["shoe"].where(table["left"] == 2)
    assert "closed" in frame_problem(table, "left").left_out


def test_a_noisy_leak_is_flagged():
    table = customers().assign(spend=0.5)
    table["survey"] = (table["left"] == "yes") ^ (table.index % 20 == 0)
    (flag,) = frame_problem(table, "left").flags
    assert (flag.column, flag.set_aside) == ("survey", False)
    assert "95%" in flag.evidence


@pytest.mark.parametrize("name", ["wdbc", "wine", "german_credit", "autos", "hepatitis"])
def test_honest_columns_are_not_flagged(name):
    assert frame_problem(pd.concat(load_dataset(name), axis=1), -1).flags == []


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {"target": "spend"}, "'spend' must hold classes.*200 different"),
        ({}, {"target": "lefft"}, "Did you mean 'left'"),
        ({"left": "yes"}, {}, "'left' must hold classes.*1 different"),
        ({"left": np.nan}, {}, "empty in every row"),
        ({"left": [1] + [0] * 199}, {}, "two classes of at least 3 rows"),
        ({}, {"keep": ["age"], "ignore": ["age"]}, "'age' cannot be kept"),
        ({}, {"group": "left"}, "both the target and the group"),
        ({}, {"ignore": ["1", "2", "3"]}, "No column is left"),
        ({"age": np.inf}, {}, "infinity.*'age'"),
    ],
)
def test_an_impossible_request_names_the_cause(change, options, message):
    with pytest.raises(ValueError, match=message):
        frame_problem(customers().assign(**change), **{"target": "left", **options})


def test_the_margin_matches_the_spread_over_many_samples():
    rng = np.random.default_rng(0)
    labels = np.repeat([0, 1], [300, 60])
    hits = pd.DataFrame(rng.random((360, 400)) < np.where(labels, 0.6, 0.9)[:, None], dtype=float)
    table = balanced_means(hits, labels, np.arange(360)).drop(CHANCE)
    guesses = np.where(hits[0], labels, 1 - labels)
    assert table["score"][0] == pytest.approx(100 * balanced_accuracy_score(labels, guesses))
    assert table["margin"].mean() == pytest.approx(1.96 * table["score"].std(), rel=0.15)
    # Each row ten times over, as one unit, is no more evidence.
    again = np.repeat(np.arange(360), 10)
    copies = balanced_means(hits.iloc[again].reset_index(drop=True), labels[again], again)
    assert copies["margin"].mean() == pytest.approx(table["margin"].mean(), rel=0.1)


def test_pure_noise_is_called_noise(tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 150))).add_prefix("x")
    table.assign(label=np.arange(60) % 2).to_csv(tmp_path / "t.csv", index=False)
    findings = investigate(tmp_path / "t.csv", "label")
    assert findings.headline == "No columns clearly predict the target"
    assert findings.scores["score"][[KEPT, ALL]].max() < 65


def test_users_text_stays_text(tmp_path):
    table = customers(33).assign(copy=lambda t: 2 * t["spend"], more=lambda t: t["age"] ** 2)
    table["left"] = table["left"].map({"yes": "<u>yes</u>", "no": "=no"})
    table.loc[:2, "left"], table.loc[3:4, "left"] = None, "rare"
    table = table[["spend", "age", "shoe", "copy", "more", "left"]]
    table.to_csv(tmp_path / "t.csv", index=False, header=[*AWKWARD, "<img src=x>"])
    write_report(investigate(tmp_path / "t.csv", -1), tmp_path)

    page = Page((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert not page.tags & {"script", "img", "u", "link"}
    for name in AWKWARD:
        assert {("td", name), ("text", name)} <= set(page.texts)  # in a table, and in the map
    words = "".join(text for _, text in page.texts)
    assert "3 row(s) have no label" in words
    assert "Class 'rare' has under 5 rows" in words
    cells = csv.reader(io.StringIO((tmp_path / "columns.csv").read_text(encoding="utf-8-sig")))
    assert "'=1+1" in [row[0] for row in cells]


def test_the_command_and_its_three_lines_agree(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = customers(45).assign(shop=np.arange(45) % 3, note=["1", "oops", *"2" * 43])
    table.drop(columns="shoe").to_csv("my {data}.csv", sep=";", decimal=",")
    options = "--target left --group shop --ignore note --max-features 1 --seed 3 -j 1".split()  # noqa: SIM905
    result = CliRunner().invoke(main, ["select", "my {data}.csv", *options])
    assert result.exit_code == 0, result.output
    assert "Keep 1 of 5 columns:\n  spend\n" in result.output
    assert "'Unnamed: 0' looks like an identifier" in result.output

    out = tmp_path / "my {data}-report"
    assert sorted(path.name for path in out.iterdir()) == [
        "columns.csv",
        "report.html",
        "report.ipynb",
    ]
    assert nbformat.read(out / "report.ipynb", 4).cells[-1].outputs
    page = Page((out / "report.html").read_text(encoding="utf-8"))
    code, names = next(text for tag, text in page.texts if tag == "pre"), {}
    exec(code, names)
    assert len(code.splitlines()) == 3
    assert names["selector"].get_feature_names_out().tolist() == ["spend"]
    assert names["selector"].random_state == 3


@pytest.mark.parametrize(("file", "page"), [("columns.csv", MARK), ("t.csv", "<p>My own page</p>")])
def test_only_an_earlier_report_is_overwritten(file, page, tmp_path):
    (tmp_path / file).write_text("a,b\n1,2\n")
    (tmp_path / "report.html").write_text(page)
    arguments = ["select", str(tmp_path / file), "--target", "b", "--out", str(tmp_path)]
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 2
    assert "would overwrite" in result.output
    assert (tmp_path / file).read_text() == "a,b\n1,2\n"


def test_messages_name_the_commands_own_flags():
    message = "Set `skip_rows`."
    assert with_option_flags(message) == "Set --skip-rows."

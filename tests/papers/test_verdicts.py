import numpy as np
import pandas as pd
import pytest

from fsrepro.comparison.export import fixed, to_csv, to_html, to_latex
from fsrepro.papers import tables
from fsrepro.papers.verdicts import Claim, leads, overall


def claim(holds):
    return Claim.check("it", paper=1, ours=1, tolerance="exact", holds=holds)


@pytest.mark.parametrize(
    ("ours", "verdict"),
    [([1.1, 2], "reproduced"), ([1, 2.2], "partly"), ([np.nan, 2.2], "not reproduced")],
)
def test_numbers_are_judged_cell_by_cell(ours, verdict):
    assert Claim.close("it", paper=[1, 2], ours=ours, within=0.1).verdict == verdict


@pytest.mark.parametrize("holds", [[], 0.3, "no"])
def test_only_truth_values_make_a_verdict(holds):
    with pytest.raises(TypeError):
        claim(holds)


@pytest.mark.parametrize(
    ("says", "outcomes"),
    [
        ("ahead", "fails fails tied tied tied holds"),
        ("level", "fails fails holds holds holds tied"),
        ("not behind", "fails fails holds holds holds holds"),
        ("slightly behind", "fails holds holds holds holds tied"),
    ],
)
def test_the_rule_for_a_lead_is_the_table_in_the_docs(says, outcomes):
    rivals = pd.Series([17, 3, 2, 0, -2, -2.1], list("abcdef"))
    mean = pd.concat([rivals, pd.Series({"new": 0})])
    cases = leads(mean, 0 * mean + 2, "new", dict.fromkeys(rivals.index, says))
    assert cases.outcome.tolist() == outcomes.split()


def test_a_lead_has_the_spread_of_both_methods():
    spread = pd.Series({"new": 1.0, "old": 7.0})
    assert leads(spread, spread, "new", {"old": "ahead"}).spread.item() == 5


@pytest.mark.parametrize(
    ("outcomes", "verdict"),
    [
        ("holds tied", "reproduced"),
        ("holds tied tied", "partly"),
        ("tied", "partly"),
        ("holds fails", "partly"),
        ("holds fails fails tied tied", "not reproduced"),
        ("", "illustration"),
    ],
)
def test_ties_count_for_neither_side_in_any_order(outcomes, verdict):
    cases = pd.DataFrame({"outcome": outcomes.split(), "lead": 0.0, "spread": 1.0})
    assert {Claim.compare("it", c).verdict for c in (cases, cases[::-1])} == {verdict}


def test_a_number_agrees_within_two_spreads_or_its_last_digit():
    def judged(ours, spread):
        return Claim.close("it", paper=37.6, ours=ours, spread=spread, decimals=1).verdict

    assert judged(39.6, 1) == judged(37.7, 0) == judged(37.7, np.nan) == "reproduced"
    assert judged(39.7, 1) == judged(37.8, 0) == "not reproduced"


def test_printed_values_look_different_from_ours():
    table = pd.DataFrame({"x": ["1.0", "2.0 ± 0.1 [3.0]"], "as printed": "<b>"}, ["paper", "ours"])
    html = tables.to_html(table)
    assert html.count('<td class="printed"') == 3
    assert '<td>2.0 ± 0.1 <span class="printed"' in html
    assert "<b>" not in html and html.replace("±", "").isascii()


def test_side_claims_can_lower_a_verdict_but_not_rescue_it():
    drawing = Claim.illustration("it", ours="drawn")
    assert overall([drawing]) == "illustration"
    assert overall([drawing, claim(True)]) == "reproduced"
    assert overall([claim(True), claim(False)]) == "partly"
    assert overall([claim(False), claim(True)]) == "not reproduced"


def test_last_bits_do_not_show():
    assert fixed(0.125 + 1e-15) == fixed(0.125 - 1e-15)
    assert fixed(-1e-17) == "0.00"


def test_exports_keep_text_as_text_and_cut_nothing():
    rows = pd.Index([f"@{number}" for number in range(300)], name="+name")
    table = pd.DataFrame({"=head": "<i>" + "long" * 99, "n": -1.0}, rows)
    header, first, *_ = to_csv(table, 1).splitlines()
    assert (header, first) == ("'+name,'=head,n", f"'@0,<i>{'long' * 99},-1.0")
    assert to_html(table).count("&lt;i&gt;" + "long" * 99) == 300
    assert to_latex(table).count(r"\textless{}i\textgreater{}" + "long" * 99) == 300

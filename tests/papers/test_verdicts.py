import numpy as np
import pandas as pd
import pytest

from fsrepro.comparison.export import fixed, to_csv, to_html, to_latex
from fsrepro.papers.verdicts import Claim, overall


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

"""The README's tally and findings are those of the stored notebooks."""

import pandas as pd

from fsrepro.datasets import dataset_info, dataset_names
from fsrepro.datasets.resources import resource_dir
from fsrepro.notebook.stored import gather_claims
from fsrepro.papers.scorecard import tally
from tools.marked import read_marked, replace_marked
from tools.tally import tally_as_markdown

ROOT = resource_dir("notebooks").parent
README = " ".join((ROOT / "README.md").read_text(encoding="utf-8").split())


def result(name):
    return pd.read_csv(ROOT / "figures" / f"{name}.csv", index_col=0)


def verdict(notebook):
    claims = gather_claims()
    return claims[claims.notebook.str.startswith(notebook)].verdict.iloc[0]


def test_the_tally():
    remedy = "Run: python -m tools.tally"
    assert read_marked(ROOT / "README.md", "tally") == tally_as_markdown(), remedy
    assert f"their {tally(gather_claims()).total['All']} figures and tables" in README
    bundled = sum(bool(dataset_info(name).built_from) for name in dataset_names())
    assert f"{bundled} of the {len(dataset_names())} datasets are bundled" in README


def test_the_finding_on_sfsdfc():
    printed, ours, _ = result("sfsdfc/fig02_ranks_knn").loc["SFSDFC"]
    assert f"is {ours:.2f} in our runs and {printed:.2f} in the paper" in README
    gains = result("sfsdfc/table02_accuracy_knn-gains")
    assert (gains.paper[["MRMR", "CFS", "ReliefF"]] < gains.ours["Random"]).all()
    assert verdict("sfsdfc/table02") == "not reproduced"


def test_the_finding_on_fscsh():
    published, repaired = result("beyond/noise_probes").noise[["FSCSH", "CalibratedFSCSH"]]
    assert f"{published:.1f}% of what it keeps is noise" in README
    assert f"For `CalibratedFSCSH` it is {repaired:.0f}%" in README
    assert verdict("fscsh/fig08") == "reproduced"
    regions = result("fscsh/fig21_olivetti_pixels-regions").idxmax()
    assert regions[["FS-CSH", "Calibrated FS-CSH"]].tolist() == ["forehead", "frames"]


def test_the_finding_on_frmrrp():
    ours, cfs, mrmr = result("frmrrp/table05_mean_ranks").ours[["fRMRRP", "CFS", "mRMR"]]
    assert f"is {ours:.2f}, against {cfs:.2f} for the paper's CFS and {mrmr:.2f} for" in README
    assert (verdict("frmrrp/table04"), verdict("frmrrp/fig03")) == ("reproduced", "not reproduced")


def test_the_finding_head_to_head():
    best = sorted(result("beyond/head_to_head-gains")["forest vs_random"].nlargest(4).index)
    assert "{}, {}, {} and {} gain most".format(*best) in README


def test_a_marked_passage_is_replaced_alone(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("before\n<!-- a -->\nold\n<!-- /a -->\nafter\n")
    replace_marked(page, "a", r"new \1")
    assert page.read_text() == "before\n<!-- a -->\n\nnew \\1\n\n<!-- /a -->\nafter\n"

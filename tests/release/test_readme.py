"""The README's tally and findings are those of the stored notebooks."""

import pandas as pd

from fsrepro.datasets import dataset_info, dataset_names
from fsrepro.datasets.resources import resource_dir
from fsrepro.evaluation import rank_test
from fsrepro.notebook.stored import gather_claims, gather_readings
from fsrepro.papers.scorecard import tally
from tools.marked import read_marked, replace_marked
from tools.tally import tally_as_markdown

ROOT = resource_dir("notebooks").parent
README = " ".join((ROOT / "README.md").read_text(encoding="utf-8").split())


def result(name):
    return pd.read_csv(ROOT / "figures" / f"{name}.csv", index_col=0)


def readings(notebook):
    table = gather_readings()
    return table[table.notebook.str.startswith(notebook)].set_index("reading")


def always(notebook, verdict):
    """Whether the main claim has this verdict under every one of several readings."""
    claims = readings(notebook)["main claim"]
    return len(claims) > 1 and (claims == verdict).all()


def test_the_tally():
    remedy = "Run: python -m tools.tally"
    assert read_marked(ROOT / "README.md", "tally") == tally_as_markdown(), remedy
    assert f"their {tally(gather_claims()).total['All']} figures and tables" in README
    bundled = sum(bool(dataset_info(name).built_from) for name in dataset_names())
    assert f"{bundled} of the {len(dataset_names())} datasets are bundled" in README


def test_the_finding_on_sfsdfc():
    knn, svm = (
        result(f"sfsdfc/{name}-readings") for name in ("fig02_ranks_knn", "fig03_ranks_svm")
    )
    (printed, ours), p = svm.SFSDFC[["paper", "first"]], svm.p["first"]
    assert f"is {ours:.2f} (Friedman's p = {p:.3f}), against {printed:.2f} in the paper" in README
    (printed, ours), p = knn.SFSDFC[["paper", "first"]], knn.p["first"]
    assert f"it is {ours:.2f} against {printed:.2f}" in README
    assert f"do not differ significantly (p = {p:.2f})" in README
    places = svm.drop(columns="p").rank(axis=1).SFSDFC
    assert places.pop("paper") == 2 and set(places) == {5, 6} and len(places) == 10
    assert all(
        always(f"sfsdfc/{name}", "not reproduced") for name in ("table02", "table03", "fig03")
    )


def test_the_finding_on_fscsh():
    published, repaired = result("beyond/noise_probes").noise[["FSCSH", "CalibratedFSCSH"]]
    assert f"{published:.1f}% of what it keeps is noise" in README
    assert f"For `CalibratedFSCSH` it is {repaired:.0f}%" in README
    assert always("fscsh/fig16", "not reproduced")
    assert readings("fscsh/fig21").verdict.nunique() > 1


def test_the_finding_on_frmrrp():
    ours, cfs, mrmr = result("frmrrp/table05_mean_ranks").ours[["fRMRRP", "CFS", "mRMR"]]
    assert f"is {ours:.2f}, against {cfs:.2f} for the paper's CFS and {mrmr:.2f} for" in README
    assert rank_test(result("frmrrp/table04_accuracy").filter(like="ours")).p_value < 0.001
    assert always("frmrrp/table04", "reproduced") and always("frmrrp/table05", "reproduced")
    assert always("frmrrp/fig03", "not reproduced")


def test_the_finding_head_to_head():
    best = sorted(result("beyond/head_to_head-gains")["forest vs_random"].nlargest(4).index)
    assert "{}, {}, {} and {} gain most".format(*best) in README


def test_a_marked_passage_is_replaced_alone(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("before\n<!-- a -->\nold\n<!-- /a -->\nafter\n")
    replace_marked(page, "a", r"new \1")
    assert page.read_text() == "before\n<!-- a -->\n\nnew \\1\n\n<!-- /a -->\nafter\n"

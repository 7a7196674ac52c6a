import io

import matplotlib.pyplot as plt
import pytest

from fsrepro.plots import method_colour, method_styles
from fsrepro.plots.style import STYLE


def test_every_method_has_a_look_of_its_own_listed_or_not():
    names = ["MRMR", "JMI", "CMIM", "DISR", "FCBF", "ReliefF", "Zhang et al.", "mine", "yours"]
    assert len({style["color"] for style in method_styles(names).values()}) == len(names)
    assert method_colour("mine") == method_styles(names)["mine"]["color"]


@pytest.mark.skipif(not any("CJK" in font for font in STYLE["font.family"]), reason="no CJK font")
@pytest.mark.filterwarnings("error:Glyph")
@pytest.mark.parametrize("kind", ["png", "pdf"])
def test_names_in_chinese_japanese_and_korean_are_drawn(kind):
    with plt.rc_context(STYLE):
        figure, ax = plt.subplots()
        ax.set_title("年龄 かな 나이")
    figure.savefig(io.BytesIO(), format=kind)  # A missing glyph warns.
    plt.close(figure)

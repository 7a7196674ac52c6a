import matplotlib.pyplot as plt
import numpy as np
import pytest

from fsrepro.notebook.artists import describe

DRAWINGS = {
    "line": lambda ax, v: ax.plot([0, v, 1]),
    "colour": lambda ax, v: ax.plot([0, 1], color=(v, 0, 0)),
    "scatter": lambda ax, v: ax.scatter([0, v, 1], [0, 0, 1]),
    "bar": lambda ax, v: ax.bar(["a", "b"], [v, 1]),
    "error bar": lambda ax, v: ax.errorbar([0, 1], [0, 0], [v, 1]),
    "band": lambda ax, v: ax.fill_between([0, 1], [0, 0], [v, 1]),
    "image": lambda ax, v: ax.imshow(np.array([[0, v, 1]])),
    "text": lambda ax, v: ax.text(0, 0, f"{v:.2f}"),
    "tick": lambda ax, v: ax.set_xticks([0], [f"{v:.2f}"]),
    "legend": lambda ax, v: ax.legend(ax.plot([0, 1]), [f"{v:.2f}"]),
}


def described(draw, value, size=(4, 3)):
    figure, ax = plt.subplots(figsize=size)
    draw(ax, value)
    plt.close(figure)
    return describe(figure)


@pytest.mark.parametrize("draw", DRAWINGS.values(), ids=DRAWINGS)
def test_a_wrong_number_shows_but_last_bits_and_the_layout_do_not(draw):
    assert described(draw, 0.40005) != described(draw, 0.41)
    assert described(draw, 0.40005 + 1e-14) == described(draw, 0.40005 - 1e-14, size=(9, 2))

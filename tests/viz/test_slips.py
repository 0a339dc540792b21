"""What a student does to a figure's cell gives a figure, or a short message."""

import base64
import io
import threading

import matplotlib.image
import matplotlib.pyplot as plt
import numpy as np
import pytest

from olkcore.viz import Slider, explore
from olkcore.viz._explore import collecting


def figure_of(draw, **controls):
    with collecting() as figures:
        explore(draw, **controls)
    return figures[0]


def first_frame(draw, **controls):
    figure = figure_of(draw, **controls)
    return figure.frame(figure.start)


def test_a_default_between_the_stops_becomes_one():
    figure = figure_of(lambda ax, a=0.3: repr(a), a=[0, 0.25, 0.5])
    assert [figure.render([k])[1] for k in range(4)] == ["0", "0.25", "0.3", "0.5"]
    assert figure.start == [2]


def test_the_rounding_error_that_arange_has_for_zero_is_zero():
    figure = figure_of(lambda ax, a=0: "", a=np.arange(-1, 1.01, 0.1))
    assert (figure.start, figure.texts([10])) == ([10], ["0"])
    assert len(figure.controls[0].values) == 21


@pytest.mark.parametrize(
    ("default", "control", "start"),
    [(1, Slider(2, 3), "2"), (9, Slider(2, 3, stops=[0, 9]), "3"), ("c", ["a", "b"], "a")],
)
def test_a_default_that_the_control_cannot_reach_is_replaced_aloud(default, control, start, capsys):
    assert first_frame(lambda ax, a=default: "", a=control)["texts"] == [start]
    assert f"The default a={default!r}" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("values", "texts"), [([0.9999, 1], ["0.9999", "1"]), ([1999, 2005], ["1999", "2005"])]
)
def test_stops_are_spelt_as_they_were_written(values, texts):
    figure = figure_of(lambda ax, a: "", a=values)
    assert figure.texts([0]) + figure.texts([1]) == texts


def test_arrays_and_functions_can_be_choices():
    arrays = [np.zeros(2), np.ones(3)]
    frame = first_frame(lambda ax, f=np.sum, a=arrays[1]: f"{f(a)}", f=[np.sum, len], a=arrays)
    assert frame["readout"] == "3.0"
    assert frame["texts"][0] == "sum"


def test_controls_can_be_gathered_as_keywords():
    assert first_frame(lambda ax, **kw: str(kw), a=[1, 2])["readout"] == "{&#x27;a&#x27;: 2}"


def test_a_missing_control_is_named(shown):
    with pytest.raises(TypeError, match=r"needs a value for b\. Give it a default"):
        explore(lambda ax, a, b: "", a=[1, 2])
    with pytest.raises(TypeError, match="ax and b are each given a panel"):
        explore(lambda ax, b, a: ax.plot([a * b]), a=[1, 2])


def test_drawing_through_pyplot_is_pointed_out(shown, capsys):
    explore(lambda ax: plt.plot([0, 1]))
    assert "ax.plot for plt.plot" in capsys.readouterr().out
    assert not plt.get_fignums()


def test_a_traceback_in_a_notebook_is_the_readers_own_line(shown):
    def draw(ax):
        return {}["missing"]

    with pytest.raises(KeyError) as raised:
        explore(draw)
    message, *notes = raised.value._render_traceback_()
    assert message.endswith("KeyError: 'missing'\n    return {}[\"missing\"]")
    assert notes == ["while drawing draw()"]


def test_a_widget_carries_a_picture_of_its_first_frame(shown):
    explore(lambda ax, c="#ff0000": ax.axhspan(0, 1, color=c), c=["#0000ff", "#ff0000"])
    widget, stand_in = shown
    png = widget._repr_mimebundle_()[0]["image/png"]
    pixels = matplotlib.image.imread(io.BytesIO(base64.b64decode(png)))
    assert pixels[len(pixels) // 2, pixels.shape[1] // 2, :3].tolist() == [1, 0, 0]
    assert png in stand_in["text/html"]


def test_a_running_cell_cannot_change_the_data_in_the_middle_of_a_frame():
    notebook = {"X": "old"}
    exec("def draw(ax):\n    next_cell()\n    return X", notebook)
    notebook["next_cell"] = lambda: notebook.update(X="new")
    figure = figure_of(notebook["draw"])
    readouts = []
    subshell = threading.Thread(target=lambda: readouts.append(figure.render([])[1]))
    subshell.start()
    subshell.join()
    assert (readouts, notebook["X"]) == (["old"], "new")

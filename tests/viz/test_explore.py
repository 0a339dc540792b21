"""explore() in its three modes. tests/book has the same controls in a real browser."""

import base64
import functools
import gzip
import html
import json
import re

import numpy as np
import pandas as pd
import pytest

from olkcore.viz import Points, Slider, colours, explore, plot_spread, table
from olkcore.viz._text import to_html, to_plain


def move(widget, *settings):
    """Return the kernel's answer when the reader moves the controls."""
    sent = []
    widget.send = sent.append
    widget._handle_custom_msg({"view": 0, "settings": settings}, [])
    return json.loads(json.dumps(sent[0]["answer"], allow_nan=False))


def line(ax, a=1, shape="straight"):
    """A line through <the> origin."""
    ax.plot([0, 0.5, 1], [0, a / 2 if shape == "straight" else 0, a])
    ax.set(ylim=(0, 3))
    return f"{shape}, a < {a + 1}"


def test_a_widget_redraws_the_picture_and_the_readout(shown):
    explore(line, a=[0, 1, 2], shape=["straight", "bent"], play="a")
    assert "straight, a &lt; 2" in shown[0].markup
    frames = [move(shown[0], *settings) for settings in ((1, 0), (2, 0), (2, 1))]
    assert len({frame["panels"][0]["drawing"] for frame in frames}) == 3
    assert (frames[2]["readout"], frames[2]["texts"]) == ("bent, a &lt; 3", ["2", "bent"])


@pytest.mark.parametrize(
    ("slider", "setting", "value"),
    [
        (Slider(0, 1), 0.37, "0.37"),
        (Slider(0, 1), 0.1 + 0.2, "0.3"),
        (Slider(0, 1), 7, "1.0"),
        (Slider(0, 2, step=0.25), 0.6, "0.5"),
        (Slider(1e-4, 10, log=True), 0.00123456, "0.00123"),
        (Slider(2, 1000, step=2, log=True), 36.9, "36"),
        (Slider(np.int64(1), np.int64(9), step=np.int64(1)), 4.2, "4"),
    ],
)
def test_the_value_beside_a_slider_is_the_one_that_is_drawn(shown, slider, setting, value):
    explore(lambda ax, a: repr(a), a=slider)
    frame = move(shown[0], setting)
    assert frame["readout"] == value
    assert float(frame["texts"][0]) == float(value)


def test_a_default_between_a_sliders_steps_is_kept(capsys):
    explore(lambda ax, a=1 / 3: repr(a), a=Slider(0, 1))
    assert capsys.readouterr().out.splitlines()[0] == f"a=0.333333: {1 / 3}"


def test_draw_is_given_the_readers_points_and_cannot_spoil_the_start(shown):
    def draw(ax, data):
        text = f"{data.X.tolist()} {data.y.tolist()} {data.marked.tolist()}"
        data.X[:] = 9
        return text

    explore(draw, data=Points([[0, 1]], [1], marked=[False], add=True))
    frame = move(shown[0], [[2, 3, -1, 1], [4, 5, 1, 0]])
    assert frame["readout"] == "[[2.0, 3.0], [4.0, 5.0]] [-1, 1] [True, False]"
    assert shown[0].figure.start == [[[0, 1, 1, 0]]]


def reciprocal(ax, a=1):
    ax.plot([0, 1], [0, 1 / a])


def test_an_error_while_sliding_is_sent_to_the_figure_with_its_line(shown):
    explore(reciprocal, a=range(4))
    number = reciprocal.__code__.co_firstlineno + 1
    assert move(shown[0], 0)["error"].splitlines() == [
        f"Line {number}: ZeroDivisionError: division by zero",
        "    ax.plot([0, 1], [0, 1 / a])",
    ]
    assert "panels" in move(shown[0], 2)


def test_checking_reaches_the_ends_of_a_slider():
    with pytest.raises(ZeroDivisionError, match=r"reciprocal\(a=0\)"):
        explore(reciprocal, a=range(4))


def test_a_figure_keeps_its_data_when_later_cells_rebind_the_names(shown):
    notebook = {"explore": explore, "functools": functools}
    exec(
        "X = [1, 2, 3]\n"
        "@functools.cache\n"
        "def total(n): return sum(X[:n])\n"
        "def draw(ax, n=1): return f'{total(n)} of {len(X)}'\n"
        "explore(draw, n=[1, 2, 3])\n"
        "X = total = None\n",
        notebook,
    )
    assert move(shown[0], 2)["readout"] == "6 of 3"


@pytest.mark.parametrize(
    "draw",
    [
        lambda ax, a=1: ax.figure.colorbar(ax.imshow(a * np.eye(3))),
        lambda ax, a=1: ax.twinx().hist(np.arange(5 * a)),
        lambda ax, a=1: pd.Series([1, a, 3]).plot(ax=ax),
        lambda ax, a=1: ax.scatter([1, 2, 3], [1, a, 3], c=[0.1, 0.5, 0.9]),
        lambda ax, a=1: ax.plot(pd.date_range("2020", periods=2), [0, a]),
        lambda ax, a=1: ax.plot(np.ma.masked_equal([0, a, 5, 6], 5)),
        lambda ax, a=1: ax.plot([0, a], color="tab:blue", marker="p", solid_capstyle="butt"),
        lambda ax, a=1: ax.plot([0, a])[0].set_color("red"),
        lambda ax, a=1: ax.set(title=r"$\frac{1}{2}$", ylim=(0, a)),
    ],
)
def test_matplotlib_draws_whatever_is_beyond_the_recorder(shown, draw):
    explore(draw, a=[1, 2])
    (one,), (two,) = (move(shown[0], index)["panels"] for index in (0, 1))
    assert one["kind"] == "picture"
    assert colours.themed(colours.PAPER) in one["drawing"]
    assert re.sub(r"olk-\w+", "", one["drawing"]) != re.sub(r"olk-\w+", "", two["drawing"])


def test_points_on_matplotlibs_picture_have_its_coordinates(shown):
    def draw(ax, data):
        ax.imshow(np.eye(2), aspect="auto")
        ax.set(xlim=(0, 0.785), ylim=(0, 0.745))  # one unit is then the whole picture

    explore(draw, data=Points([[0, 0]]))
    (panel,) = move(shown[0], [[0, 0, 1, 0]])["panels"]
    assert (panel["x"]["start"], panel["y"]["end"]) == pytest.approx((-0.175, 1 - 0.155))


@pytest.fixture
def page(shown, monkeypatch, tmp_path):
    for name, value in ("EXPLORE", "book"), ("FRAMES_DIR", str(tmp_path)), ("FRAMES_URL", "f"):
        monkeypatch.setenv(f"OLK_{name}", value)
    return shown


def recording(markup, folder):
    spec = json.loads(html.unescape(re.search('data-recording="(.*?)"', markup)[1]))
    script = (folder / spec["url"].removeprefix("f/")).read_text()
    return spec["stops"], json.loads(gzip.decompress(base64.b64decode(script.split('"')[1])))


def test_a_page_gets_every_frame_in_order(page, tmp_path):
    explore(line, a=[0, 1, 2], shape=["straight", "bent"], labels={"a": r"slope $\alpha$"})
    markup = page[0]["text/html"]
    _, frames = recording(markup, tmp_path)
    readouts = [f"{shape}, a &lt; {a}" for a in (1, 2, 3) for shape in ("straight", "bent")]
    assert [frame["readout"] for frame in frames] == readouts
    assert frames[2]["panels"][0]["drawing"] in markup
    assert 'aria-label="slope α"' in markup
    assert 'aria-label="A line through &lt;the&gt; origin."' in markup


def test_the_recorded_stops_hold_the_ends_and_the_start(page, tmp_path):
    sliders = {"a": Slider(0, 1), "b": Slider(0.01, 10, log=True), "c": Slider(0, 9, stops=[2, 9])}
    explore(lambda ax, a=0.37, b=10, c=5: "", **sliders)
    stops, frames = recording(page[0]["text/html"], tmp_path)
    assert stops == [[0, 0.37, 0.67, 1], [0.01, 0.1, 1, 10], [2, 5, 9]]
    assert len(frames) == 48


def test_a_page_refuses_too_many_frames(page):
    with pytest.raises(ValueError, match="151 frames"):
        explore(line, a=range(151))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (lambda: {"b": [1, 2]}, "no parameter 'b'"),
        (lambda: {"a": [1]}, "at least two values"),
        (lambda: {"a": 3}, "at least two values"),
        (lambda: {"a": [1, 2], "play": "t"}, "'t' is not one of the controls"),
        (lambda: {"shape": ["straight", "bent"], "play": "shape"}, "Only a slider"),
        (lambda: {"shape": Slider(2, 3)}, "default of shape must be"),
        (lambda: {"a": Slider(1, 0)}, "high must be"),
        (lambda: {"a": Slider(0, 1, log=True)}, "low must be .* > 0"),
        (lambda: {"a": Slider(0, 1, stops=["2"])}, "Each stop must be"),
        (lambda: {"a": Points([[0, 1, 2]])}, "two finite numbers a point"),
        (lambda: {"a": Points([[0, 1]], [0])}, "y must hold -1 or 1"),
        (lambda: {"a": Points([[0, 1]], panels=[1])}, "a is in panel 1"),
    ],
)
def test_a_slip_in_the_controls_is_named(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        explore(line, **options())


@pytest.mark.parametrize(
    ("text", "spoken"),
    [
        (r"threshold $s$", "threshold s"),
        (r"$q = P(y = 1 \mid x)$", "q = P(y = 1 | x)"),
        (r"$-\Psi^{-1}$", "−Ψ−1"),
        (r"$\lambda_0\text{ or less}$", "λ0 or less"),
        (r"$5 or $6", "$5 or $6"),
        (r"$\unheard{of}$", r"$\unheard{of}$"),
    ],
)
def test_short_formulas_are_typeset_and_other_dollars_are_left(text, spoken):
    assert to_plain(text) == spoken


def test_text_cannot_become_markup():
    assert "<img" not in to_html(r"<img> $<img \text{<img>} \nothing <img$ $\text{<img>}<img$")


def test_the_band_is_one_standard_deviation():
    def draw(ax):
        plot_spread(ax, [0, 1], [[0, 1], [2, 5]], color=colours.OURS)
        assert ax.lines[0].get_ydata().tolist() == [1, 3]
        assert set(ax.collections[0].get_paths()[0].vertices[:, 1]) == {0, 1, 2, 5}

    explore(draw)


def test_a_table_is_rounded_in_both_forms(shown):
    table(pd.DataFrame({"error": [0.126, np.nan, -0.001]}, index=["PA", "CW", "AROW"]), 2)
    assert shown[0]["text/plain"].split() == ["error", "PA", "0.13", "CW", "–", "AROW", "0.00"]
    assert "<td>0.13</td>" in shown[0]["text/html"]

"""Figures, sliders and self-checks, as they are published to a notebook or to the book."""

import base64
import json
import re
import subprocess
import sys
from urllib.parse import unquote
from xml.etree import ElementTree

import ipywidgets
import matplotlib.pyplot as plt
import numpy as np
import pytest
from bs4 import BeautifulSoup
from replies import QUESTIONS

import kdelab as kl
from kdelab.plot import display, rug, show
from kdelab.teaching import sliders

MARKUP = "</script><!--<script><b>\"a\" & 'b' #1 100%</b>"


@pytest.fixture(autouse=True)
def outputs(monkeypatch):
    published = []
    monkeypatch.delenv("KDELAB_BOOK", raising=False)
    monkeypatch.setattr(display, "publish", lambda bundle, metadata=None: published.append(bundle))
    monkeypatch.setattr(display, "in_notebook", lambda: True)
    plt.close("all")
    with plt.rc_context():
        kl.plot.use_style()
        yield published
    plt.close("all")


@pytest.fixture
def book(monkeypatch, outputs):
    monkeypatch.setenv("KDELAB_BOOK", "1")


def page(bundle):
    soup = BeautifulSoup(bundle["text/html"], "html.parser")
    return soup, soup.script and json.loads(soup.script.string)


def line(slope, colour="red"):
    _, ax = plt.subplots()
    ax.plot([0, 1], [0, slope], color=colour)
    ax.set_ylim(0, 3)
    return f"{slope} {colour}"


def test_a_figure_for_the_book_is_vector_on_the_site_and_in_the_pdf(book, outputs):
    line(1)
    show(MARKUP)
    soup, _ = page(outputs[0])
    assert [tag.name for tag in soup.find_all()] == ["img"]
    assert soup.img["alt"] == MARKUP
    svg = unquote(soup.img["src"].removeprefix("data:image/svg+xml,"))
    assert ElementTree.fromstring(svg).tag.endswith("svg")
    assert base64.b64decode(outputs[0]["application/pdf"]).startswith(b"%PDF")
    assert plt.get_fignums() == []


def test_a_picture_parses_when_the_user_prefers_text_to_outlines():
    with plt.rc_context({"svg.fonttype": "none"}):
        plt.title(MARKUP)
        url = display.as_svg_url(plt.gcf())
    assert ElementTree.fromstring(unquote(url.partition(",")[2])).tag.endswith("svg")


SCRIPT = """
import matplotlib.pyplot as plt
import kdelab as kl

def look():
    print("shown:", plt.gca().lines[0].get_ydata()[-1])
    plt.close()

plt.show = look
plt.plot([0, 7])
kl.plot.show("A line.")
kl.explore(lambda top: plt.plot([0, top]) and f"up to {top}", top=[1, 2, 3], start={"top": 3})
kl.ask("How many?", 42)
"""


@pytest.mark.parametrize("first", ["import sys; sys.modules['IPython'] = None", "import IPython"])
def test_a_script_shows_its_figures_as_pyplot_does(first):
    run = subprocess.run([sys.executable, "-c", first + SCRIPT], capture_output=True, text=True)
    assert run.stdout == "shown: 7\nup to 3\nshown: 3\nCheck yourself: How many?\n", run.stderr


def test_a_figure_of_many_dots_stays_light(book, outputs):
    plt.scatter(*np.random.default_rng(0).normal(size=(2, 10_000)), s=2)
    show("A cloud.")
    assert len(outputs[0]["text/html"]) < 150_000


def test_show_needs_a_figure_and_alt_text():
    with pytest.raises(ValueError, match="no figure"):
        show("Nothing.")
    line(1)
    with pytest.raises(ValueError, match="alt"):
        show(" ")


def test_frames_follow_the_sliders_in_order_and_share_their_pieces(book, outputs):
    kl.explore(line, slope=[1, 2, 3], colour=["red", "blue"], start={"slope": 2.9, "colour": "red"})
    soup, data = page(outputs[0])
    assert data["readouts"] == ["1 red", "1 blue", "2 red", "2 blue", "3 red", "3 blue"]
    pictures = ["".join(data["pieces"][i] for i in frame) for frame in data["frames"]]
    assert ["%230000ff" in picture for picture in pictures] == [False, True] * 3
    assert len(set(pictures)) == 6
    assert [slider["value"] for slider in soup.find_all("input")] == ["2", "0"]
    assert soup.img["src"] == pictures[4]
    assert sum(map(len, data["pieces"])) < 1.5 * len(pictures[0])
    assert len(outputs) == 1
    assert plt.get_fignums() == []


@pytest.mark.parametrize(
    ("stills", "frames"),
    [
        (None, [(0, "blue"), (2, "blue"), (3, "blue")]),
        ({"slope": [1, 0.1, 3]}, [(1, "blue"), (0, "blue"), (3, "blue")]),
        ({"colour": ["red", "blue", "red"]}, [(2, "red"), (2, "blue"), (2, "red")]),
    ],
)
def test_print_gets_three_frames_and_nothing_that_spoils_them(book, outputs, stills, frames):
    kl.explore(line, slope=range(4), colour=["red", "blue"], stills=stills, alt="It steepens.")
    words = re.sub(r"```.*\n```|:::.*", "", outputs[0]["text/markdown"]).split()
    assert words == " ".join(f"**slope = {s}, colour = {c}**" for s, c in frames).split()
    pictures = re.findall(r"base64,(.*)", outputs[0]["text/markdown"])
    assert len(set(pictures)) == len(set(frames))


def test_a_readout_has_minus_signs_on_the_site_and_in_a_notebook(book, outputs, monkeypatch):
    def draw(slope):
        return line(slope) and f"{slope} in 2-D, days 1-5, at (-.5, -3)"

    expected = [f"−{size} in 2-D, days 1-5, at (−.5, −3)" for size in (2, 1)]
    kl.explore(draw, slope=[-2, -1])
    soup, data = page(outputs[0])
    assert data["readouts"] == expected
    assert soup.find(class_="kl-readout").string == expected[1]

    made = []
    monkeypatch.delenv("KDELAB_BOOK")
    monkeypatch.setattr(ipywidgets.Widget, "_widget_construction_callback", made.append)
    kl.explore(draw, slope=[-2, -1])
    picture, control = next(w for w in made if isinstance(w, ipywidgets.VBox)).children
    assert expected[1] in picture.value
    control.index = 0
    assert expected[0] in picture.value


def test_the_axes_hold_still_when_the_tick_labels_grow():
    slider = sliders.Slider("top", "top", [1, 100_000], 0)
    scene = sliders.Scene(lambda top: plt.plot([0, top]), [slider], "A line.")
    figure, _ = scene.frame([1])
    figure.draw_without_rendering()
    assert figure.axes[0].get_position().bounds == scene.still.axes[0].get_position().bounds


@pytest.mark.parametrize(
    ("values", "texts"),
    [
        ([1, 1000, 123456], ["1", "1,000", "123,456"]),
        ([0.123456, 2.0], ["0.123", "2"]),
        ([1.0001, 1.0002], ["1.0001", "1.0002"]),
        ([1e-20, 1.0], ["1e−20", "1"]),
        (np.arange(-0.3, 0.05, 0.1), ["−0.3", "−0.2", "−0.1", "0"]),
        ([False, True], ["False", "True"]),
    ],
)
def test_slider_values_are_short_and_distinct(values, texts):
    assert sliders.Slider("x", "x", list(values), 0).texts == texts


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "nothing to slide"),
        ({"slope": 1}, "two or more"),
        ({"slope": "red"}, "two or more"),
        ({"slope": [1, 1]}, "must differ"),
        ({"slope": [1, 2], "start": 1}, "dicts"),
        ({"slope": [1, 2], "labels": {"h": "h"}}, "keys among"),
        ({"slope": [1, 2], "start": {"slope": "steep"}}, "one of its values"),
        ({"slope": [1, 2], "stills": {"slope": [1, 2]}}, "three values"),
        ({"slope": range(101)}, "101 frames"),
    ],
)
def test_bad_sliders_are_refused(book, options, cause):
    with pytest.raises(ValueError, match=cause):
        kl.explore(line, **options)


def test_an_authors_text_stays_text(book, outputs):
    def draw(word):
        line(1)
        return word

    kl.explore(draw, word=["a", MARKUP], labels={"word": MARKUP}, alt=MARKUP)
    kl.ask(MARKUP + " $a<b$", 1, hints={2: MARKUP})
    for bundle in (outputs[0], outputs[1]):
        soup, _ = page(bundle)
        assert soup.b is None
        assert len(soup.find_all("script")) == 1
        assert MARKUP in soup.get_text()
    assert page(outputs[0])[1]["readouts"] == ["a", MARKUP]
    assert page(outputs[1])[0].find(class_="math").string == r"\(a<b\)"


def ask_live(monkeypatch, answer, **options):
    """The text box, the button and the feedback of a self-check in a notebook."""
    made = []
    monkeypatch.setattr(ipywidgets.Widget, "_widget_construction_callback", made.append)
    kl.ask("?", answer, **options)
    _, row, feedback = next(w for w in made if isinstance(w, ipywidgets.VBox)).children
    return *row.children, feedback


@pytest.mark.parametrize(("answer", "options", "cases"), QUESTIONS)
def test_the_widget_passes_the_table_of_replies(monkeypatch, answer, options, cases):
    box, button, feedback = ask_live(monkeypatch, answer, **options)
    for ending, replies in cases.items():
        for reply in replies:
            box.value = reply
            button.click()
            assert feedback.value.endswith(ending), reply


def test_a_verdict_goes_as_soon_as_the_reply_is_changed(monkeypatch):
    box, _, feedback = ask_live(monkeypatch, 12)
    assert box.continuous_update
    box.value = "12"
    box._handle_custom_msg({"event": "submit"}, [])  # as the browser sends it for Enter
    assert "Right" in feedback.value
    box.value = "123"
    assert feedback.value == ""


def test_the_stored_text_guards_the_answer_without_showing_it(outputs):
    for answer in [0.78125, 0.78125 * (1 + 1e-15), 0.78125 * (1 - 1e-15), 0.783]:
        kl.ask("How much?", answer)
    same, above, below, other = (bundle["text/plain"] for bundle in outputs)
    assert same == above == below != other
    assert "0.78" not in same


@pytest.mark.parametrize(
    ("answer", "options", "cause"),
    [
        (np.nan, {}, "finite number"),
        ("1", {}, "finite number"),
        (np.ones(2), {}, "one finite number"),
        (1.0, {"tolerance": 5}, "relative"),
        (1.5, {"hints": {1.505: "Close."}}, "would be accepted"),
    ],
)
def test_bad_questions_are_refused(answer, options, cause):
    with pytest.raises(ValueError, match=cause):
        kl.ask("?", answer, **options)


def test_a_rug_of_a_million_keeps_both_extremes_and_leaves_the_height_alone():
    data = np.random.default_rng(0).normal(size=10**6)
    _, ax = plt.subplots()
    ax.plot([0, 1], [20, 30])
    heights = ax.get_ylim()
    marks = rug(ax, data).get_xdata()[::3]
    assert (len(marks), marks[0], marks[-1]) == (1000, data.min(), data.max())
    assert ax.get_xlim()[0] <= data.min()
    assert ax.get_ylim() == heights

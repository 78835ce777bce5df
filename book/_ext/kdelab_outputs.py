"""What `show`, `explore` and `ask` write for the site and the PDF, where no kernel will run.

This file runs in each notebook's kernel during a build. book/_static/teaching.js drives its HTML,
and kdelab_pdf.py sets its Markdown.
"""

import html
import itertools
import json
import math
import re

import matplotlib.pyplot as plt
from matplotlib.figure import Figure
from matplotlib.legend import Legend

from kdelab.plot import display
from kdelab.plot.display import text_with_maths, with_minus_signs
from kdelab.teaching._replies import COMMAS, NUMBER, POWER, REWRITES, UNREADABLE, WRONG, Verdict
from kdelab.teaching.sliders import Scene, draw_at

MAX_FRAMES = 100  # more would make a page slow to build and to load
MAX_NEW_BYTES = 15_000  # a frame that adds more to the page may be lighter as pixels
PRINT_DPI = 200  # of the parts of a figure that are drawn as pixels

# A printed frame, in inches. kdelab.sty shrinks it until its lettering is about 7 pt.
NARROW, WIDE, LEGEND_ROW = 2.75, 8.0, 0.22
HEIGHT_KEPT = 0.7

SYNTAX = {"power": POWER, "rewrites": REWRITES, "commas": COMMAS, "number": NUMBER}


def plain_myst(text: str) -> str:
    """One line of MyST for the PDF, in which all but the maths stays plain text."""
    line = " ".join(text.split())
    return re.sub(r"(\$[^$]+\$)|[][\\`*_<>&$]", lambda found: found[1] or "\\" + found[0], line)


def json_script(data: object) -> str:
    """An element that carries `data` to the page's script."""
    text = json.dumps(data, separators=(",", ":"), allow_nan=False)
    text = text.replace("<!", r"\u003c!")
    text = re.sub(r"<(?=/?script)", r"\\u003c", text, flags=re.I)
    return f'<script type="application/json">{text}</script>'


def as_pdf(figure: Figure) -> str:
    return display.as_base64(figure, "pdf", dpi=PRINT_DPI, metadata={"CreationDate": None})


def figure_formats(figure: Figure, alt: str) -> dict[str, str]:
    url = display.as_svg_url(figure)
    if len(url) > display.MAX_SVG_BYTES:
        url = min(url, display.as_webp_url(figure), key=len)
    figure.set_layout_engine("none")  # it is laid out now, and that is the slow part
    return {"text/html": display.image_tag(url, alt, figure), "application/pdf": as_pdf(figure)}


def slider_html(scene: Scene) -> str:
    """Every frame. What frames share is stored once."""
    shape = [len(slider.values) for slider in scene.sliders]
    if math.prod(shape) > MAX_FRAMES:
        raise ValueError(
            f"These sliders need {math.prod(shape)} frames, and the limit in the book is "
            f"{MAX_FRAMES}: give them fewer values."
        )
    numbers: dict[str, int] = {}

    def store(figure: Figure, allowance: int) -> list[int]:
        pieces = re.split(r"(?=<g>|<g clip|<defs>)", display.as_svg_url(figure))
        new_bytes = sum(len(piece) for piece in set(pieces) - numbers.keys())
        if new_bytes > allowance and len(pixels := display.as_webp_url(figure)) < new_bytes:
            pieces = [pixels]
        return [numbers.setdefault(piece, len(numbers)) for piece in pieces]

    first = store(scene.still, display.MAX_SVG_BYTES)
    frames, readouts = [], []
    for positions in itertools.product(*map(range, shape)):
        figure, readout = scene.frame(positions)
        frames.append(store(figure, MAX_NEW_BYTES))
        readouts.append(with_minus_signs(readout))
    pieces = list(numbers)
    readout = html.escape(with_minus_signs(scene.readout))
    texts = [slider.texts for slider in scene.sliders]
    controls = "".join(
        f"<label><span>{text_with_maths(slider.label)}</span>"
        f'<input type="range" min="0" max="{len(slider.values) - 1}" value="{slider.start}" '
        f'aria-label="{html.escape(slider.label.replace("$", ""))}">'
        f'<span class="kl-value">{html.escape(slider.texts[slider.start])}</span></label>'
        for slider in scene.sliders
    )
    return (
        '<div class="kl-explore">'
        + display.image_tag("".join(pieces[i] for i in first), scene.alt, scene.still)
        + f'{controls}<div class="kl-readouts">'
        + f'<p class="kl-readout" role="status">{readout}</p></div>'
        + json_script({"pieces": pieces, "frames": frames, "readouts": readouts, "texts": texts})
        + "</div>"
    )


def fit_for_strip(figure: Figure) -> Figure:
    """One column of panels becomes a third of a row. Panels side by side fill a low row."""
    height = HEIGHT_KEPT * figure.get_figheight()
    figure.set_layout_engine("constrained")
    if any(grid.ncols > 1 for ax in figure.axes if (grid := ax.get_gridspec())):
        figure.set_size_inches(WIDE, height)
        return figure
    key = {}  # a legend would cover so narrow a panel, so it goes below
    for legend in figure.findobj(Legend):
        key |= dict(zip((t.get_text() for t in legend.texts), legend.legend_handles, strict=True))
        legend.remove()
    if key:
        figure.legend(key.values(), key.keys(), loc="outside lower center")
    for ax in figure.axes:
        plt.setp([ax.title, ax.xaxis.label], wrap=True)
    figure.set_size_inches(NARROW, height + LEGEND_ROW * len(key))
    return figure


def printed_strip(scene: Scene) -> str:
    """MyST for the PDF: three frames with their settings, and no readout to spoil a prediction."""
    blocks = []
    for number in range(3):
        positions = [s.stills[number] if s.stills else s.start for s in scene.sliders]
        draw_at(positions, scene.draw, scene.sliders)
        pdf = as_pdf(fit_for_strip(display.take_figure()))
        settings = [
            f"{s.label} = {s.texts[i]}" for s, i in zip(scene.sliders, positions, strict=True)
        ]
        blocks.append(f"**{plain_myst(', '.join(settings))}**")
        blocks.append(f"```{{image}} data:application/pdf;base64,{pdf}\n```")
    return "\n\n".join([":::kl-strip", *blocks, ":::"])


def slider_formats(scene: Scene) -> dict[str, str]:
    return {
        "text/html": slider_html(scene),
        "text/markdown": printed_strip(scene),
        "application/pdf": as_pdf(scene.still),  # for lecture slides
    }


def question_html(question: str, verdicts: list[Verdict]) -> str:
    """A form. Each message is there, hidden, for MathJax to set."""
    messages = [*dict.fromkeys(verdict.message for verdict in verdicts), WRONG, UNREADABLE]
    ranges = [(*verdict[:3], messages.index(verdict.message)) for verdict in verdicts]
    return (
        f'<form class="kl-ask"><p><strong>Check yourself.</strong> {text_with_maths(question)}</p>'
        '<div class="kl-reply"><label>Your answer '
        '<input type="text" autocomplete="off" spellcheck="false"></label>'
        '<button type="submit">Check</button></div><div class="kl-feedback" role="status">'
        + "".join(f"<p hidden>{text_with_maths(message)}</p>" for message in messages)
        + "</div>"
        + json_script({"syntax": SYNTAX, "ranges": ranges})
        + "</form>"
    )


def question_formats(question: str, answer: str, verdicts: list[Verdict]) -> dict[str, str]:
    number = f"{float(answer):,.15g}".replace("-", "−")
    printed = f":::kl-ask\n**Check yourself.** {plain_myst(question)}\n\n{number}\n:::"
    return {"text/html": question_html(question, verdicts), "text/markdown": printed}

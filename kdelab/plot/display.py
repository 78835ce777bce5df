"""Put figures, widgets and text into a notebook or onto a page of the book."""

import base64
import html
import importlib
import io
import os
import re
import sys
from collections.abc import Mapping
from types import ModuleType
from typing import Any
from urllib.parse import quote

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

PIXELS_PER_INCH = 108  # on a wide screen; a narrow one shrinks the picture
MAX_SVG_BYTES = 150_000  # beyond this, as with thousands of dots, pixels are lighter
SCREEN_DPI = 160  # of what is drawn as pixels: sharp at the size it is shown
WEBP_QUALITY = 70  # out of 100: light, and lettering is still clean


def book_outputs() -> ModuleType | None:
    """While the book is being built, its module that writes outputs for the site and the PDF."""
    return importlib.import_module("kdelab_outputs") if "KDELAB_BOOK" in os.environ else None


def in_notebook() -> bool:
    """Is a Jupyter kernel running this? A script, or IPython in a terminal, has none."""
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def publish(bundle: Mapping[str, object], metadata: Mapping[str, object] | None = None) -> None:
    """Add one output to the running cell, in each of the formats that `bundle` holds."""
    from IPython.display import display

    display(bundle, metadata=metadata, raw=True)  # type: ignore[no-untyped-call]


def widget_view(*rows: object) -> dict[str, object]:
    """The part of an output that shows these widgets, one above the other."""
    import ipywidgets

    return {"application/vnd.jupyter.widget-view+json": ipywidgets.VBox(rows).get_view_spec()}


def text_with_maths(text: str) -> str:
    """Escape `text`, and mark what stands between dollar signs for MathJax."""
    return re.sub(r"\$([^$]+)\$", r'<span class="math">\\(\1\\)</span>', html.escape(text))


def with_minus_signs(text: str) -> str:
    """Set a hyphen as a minus sign where it starts a number, but not in "2-D" or "1-5"."""
    return re.sub(r"(?<![\w-])-(?=\.?\d)", "−", text)


def check_alt(alt: str) -> None:
    if not isinstance(alt, str) or not alt.strip():
        raise ValueError("alt must be a sentence that says what the figure shows.")


def as_base64(figure: Figure, format: str, **options: Any) -> str:
    file = io.BytesIO()
    figure.savefig(file, format=format, **options)
    return base64.b64encode(file.getvalue()).decode()


def as_webp_url(figure: Figure) -> str:
    pixels = as_base64(figure, "webp", dpi=SCREEN_DPI, pil_kwargs={"quality": WEBP_QUALITY})
    return f"data:image/webp;base64,{pixels}"


def as_svg_url(figure: Figure) -> str:
    """The figure as a compact data URL, in which equal parts of two figures are equal text."""
    file = io.StringIO()
    # Letters are outlines: a picture cannot load fonts, and real text would not survive below.
    with plt.rc_context({"svg.hashsalt": "kdelab", "svg.fonttype": "path"}):
        figure.savefig(file, format="svg", dpi=SCREEN_DPI, metadata={"Date": None})
    svg = file.getvalue()
    svg = re.sub(r"<metadata>.*?</metadata>|<!--.*?-->", "", svg[svg.index("<svg") :], flags=re.S)
    svg = re.sub(r'<g id="\w+_\d+"', "<g", svg)  # serial numbers, which nothing refers to
    svg = re.sub(r' [dxy]="[^"]*"', lambda place: re.sub(r"(\.\d\d)\d+", r"\1", place[0]), svg)
    svg = re.sub(r"\s+", " ", svg).replace("> <", "><").replace('"', "'")
    return "data:image/svg+xml," + quote(svg, safe=" '<>=/:;,()+")


def image_tag(url: str, alt: str, figure: Figure) -> str:
    width, height = (figure.get_size_inches() * PIXELS_PER_INCH).round().astype(int)
    return (
        f'<img class="kl-figure" alt="{html.escape(alt)}" width="{width}" height="{height}" '
        f'style="max-width: 100%; height: auto" src="{url}">'
    )


def take_figure() -> Figure:
    """Take the current figure away from pyplot, so that the notebook does not show it again."""
    if not plt.get_fignums():
        raise ValueError("There is no figure to show: draw one first, with plt.subplots().")
    figure = plt.gcf()
    plt.close(figure)
    return figure


def show(alt: str) -> None:
    """Show the current figure with its alt text in a notebook. In a script, call ``plt.show()``.

    Parameters
    ----------
    alt : str
        What the figure shows, for a reader who cannot see it.

    Examples
    --------
    In a notebook::

        plt.plot([0, 1], [0, 1])
        show("A line rises from 0 to 1.")
    """
    check_alt(alt)
    if not in_notebook():
        plt.show()
        return
    figure = take_figure()
    bundle = {"text/plain": f"Figure: {alt}"}
    if book := book_outputs():
        bundle |= book.figure_formats(figure, alt)
    else:
        bundle["image/png"] = as_base64(figure, "png", dpi=2 * PIXELS_PER_INCH)
    width = round(figure.get_figwidth() * PIXELS_PER_INCH)
    publish(bundle, {"alt": alt, "image/png": {"width": width}})

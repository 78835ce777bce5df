"""Sliders over a figure: widgets where a kernel runs, frames drawn in advance where none does."""

import html
from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

from ..plot import display

ZERO_NOISE = 1e-14  # relative: np.arange(-0.3, 0.4, 0.1) passes through 5.6e-17, which means 0


class Slider:
    """One argument's values. `start` and `stills`, the printed frames, are positions among them."""

    def __init__(self, name: str, label: str, given: Iterable[Any], start: Any) -> None:
        self.name, self.label = name, label
        is_listed = isinstance(given, Iterable) and not isinstance(given, str)
        self.values = list(given) if is_listed else []
        if len(self.values) < 2:
            raise ValueError(f"{name} must list two or more values for its slider, not {given!r}.")
        self.start = len(self.values) // 2 if start is None else self.position(start)
        self.stills: list[int] = []

    def position(self, wanted: Any) -> int:
        """Where a value is, or the number nearest to it."""
        if wanted in self.values:
            return self.values.index(wanted)
        if all(isinstance(value, Real) for value in [wanted, *self.values]):
            return min(range(len(self.values)), key=lambda i: abs(self.values[i] - wanted))
        raise ValueError(f"{self.name} cannot be set to {wanted!r}: choose one of its values.")

    @property
    def texts(self) -> list[str]:
        """The values as the reader sees them, with just enough digits to tell them apart."""
        noise = -ZERO_NOISE * min((v for v in self.values if isinstance(v, float)), default=0)
        values = [0 if isinstance(v, float) and abs(v) < noise else v for v in self.values]
        for digits in range(3, 18):
            texts = [_format(value, digits) for value in values]
            if len(set(texts)) == len(texts):
                return texts
        raise ValueError(f"The values of {self.name} must differ: remove the repeats.")


def _format(value: object, digits: int) -> str:
    if isinstance(value, bool) or not isinstance(value, Real):
        return str(value)
    number = float(value)
    if not number.is_integer():
        number = float(f"{number:.{digits}g}")
    return f"{number:,}".removesuffix(".0").replace("-", "−")


def draw_at(positions: Sequence[int], draw: Callable[..., object], sliders: list[Slider]) -> str:
    result = draw(**{s.name: s.values[i] for s, i in zip(sliders, positions, strict=True)})
    return result if isinstance(result, str) else ""


class Scene:
    """A drawing function and its sliders. The axes stay where the first frame put them."""

    def __init__(self, draw: Callable[..., object], sliders: list[Slider], alt: str) -> None:
        self.draw, self.sliders, self.alt = draw, sliders, alt
        self.readout = draw_at([slider.start for slider in sliders], draw, sliders)
        self.still = display.take_figure()
        self.still.draw_without_rendering()
        self.still.set_layout_engine("none")

    def frame(self, positions: Sequence[int]) -> tuple[Figure, str]:
        """The figure, and the line of text under it, with the sliders at these positions."""
        readout = draw_at(positions, self.draw, self.sliders)
        figure = display.take_figure()
        if len(figure.axes) == len(self.still.axes) and not figure.subfigs:
            figure.set_layout_engine("none")  # which also halves the time that a frame takes
            for ax, first in zip(figure.axes, self.still.axes, strict=True):
                ax.set_position(first.get_position(original=True))
        return figure, readout


def live_widget(scene: Scene) -> dict[str, object]:
    """Widgets that redraw the figure whenever a slider moves."""
    import ipywidgets

    controls = [
        ipywidgets.SelectionSlider(
            options=slider.texts,
            index=slider.start,
            description=slider.label,
            style={"description_width": "initial"},
            layout={"width": "min(95%, 36em)"},
        )
        for slider in scene.sliders
    ]
    picture = ipywidgets.HTML()
    heavy = len(display.as_svg_url(scene.still)) > display.MAX_SVG_BYTES
    as_url = display.as_webp_url if heavy else display.as_svg_url  # trying both would be slow

    def put(figure: Figure, readout: str) -> None:
        image = display.image_tag(as_url(figure), scene.alt, figure)
        picture.value = f"{image}<div>{html.escape(display.with_minus_signs(readout))}</div>"

    put(scene.still, scene.readout)
    for control in controls:
        control.observe(lambda _: put(*scene.frame([c.index for c in controls])), "index")
    return display.widget_view(picture, *controls)


def explore(
    draw: Callable[..., object],
    /,
    *,
    alt: str = "A figure that changes with the sliders below it.",
    start: Mapping[str, Any] | None = None,
    labels: Mapping[str, str] | None = None,
    stills: Mapping[str, Sequence[Any]] | None = None,
    **values: Iterable[Any],
) -> None:
    """Show a figure in a notebook, with a slider for each argument of `draw`.

    A script shows the figure once, with the sliders at their start.

    Parameters
    ----------
    draw : callable
        Makes one pyplot figure from one value of each slider, passed by keyword. If it returns a
        string, that is shown as a line of plain text with the figure.
    alt : str
        What the figure shows and how it changes, for a reader who cannot see it.
    start : dict, optional
        Where a slider starts, by name: at the nearest of its values. By default, in the middle.
    labels : dict, optional
        A slider's label, by name, with maths between dollar signs. By default, the name.
    stills : dict, optional
        Three values for each slider named: the frames that stand for the sliders on paper. Other
        sliders stay at their start. By default, the first slider's first, middle and last value.
    **values : sequence
        For each slider, the numbers or strings that it steps through. A page of the book holds
        a frame for every combination, up to 100.

    Examples
    --------
    In a notebook::

        explore(lambda slope: plt.plot([0, slope]), slope=[1, 2, 3], alt="A line gets steeper.")
    """
    display.check_alt(alt)
    start, labels, stills = start or {}, labels or {}, stills or {}
    if not values:
        raise ValueError("There is nothing to slide: give some values, as in h=[0.1, 0.2, 0.4].")
    for option in (start, labels, stills):
        if not isinstance(option, Mapping) or not option.keys() <= values.keys():
            raise ValueError(
                f"start, labels and stills are dicts with keys among {list(values)}: {option!r}."
            )
    if any(len(chosen) != 3 for chosen in stills.values()):
        raise ValueError(f"stills needs three values for each slider, not {stills}.")
    sliders = [Slider(k, labels.get(k, k), given, start.get(k)) for k, given in values.items()]
    for slider in sliders:
        slider.stills = [slider.position(value) for value in stills.get(slider.name, [])]
    if not stills:
        count = len(sliders[0].values)
        sliders[0].stills = [0, count // 2, count - 1]
    if not display.in_notebook():
        if readout := draw_at([slider.start for slider in sliders], draw, sliders):
            print(readout)
        plt.show()
        return
    ranges = "; ".join(
        f"{s.name}: {len(s.values)} values, {s.texts[0]} to {s.texts[-1]}, now {s.texts[s.start]}"
        for s in sliders
    )
    scene = Scene(draw, sliders, alt)
    summary = {"text/plain": f"Sliders ({ranges}). {alt} {scene.readout}".strip()}
    if book := display.book_outputs():
        display.publish(summary | book.slider_formats(scene), {"alt": alt})
    else:
        display.publish(summary | live_widget(scene))

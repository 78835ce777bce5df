"""A question with a numerical answer, and a box in which the reader checks theirs."""

import hashlib
import math
from collections.abc import Mapping
from numbers import Integral, Real

from ..plot import display
from ._replies import WRONG, Verdict, judge

RIGHT = "✓ Right."
CLOSE = "≈ Close: give more digits."
LOST_SIGN = f"{WRONG} Check the sign."

TOLERANCE = 0.01  # leaves room for steps that were worked by hand to three figures
ROUNDING_ERROR = 1e-12  # relative: far more than a few floating-point operations lose


def _near(value: float, tolerance: float, message: str, figures: int = 0) -> Verdict:
    slack = (tolerance + ROUNDING_ERROR) * abs(float(value))
    return Verdict(float(value) - slack, float(value) + slack, figures, message)


def _rounded(value: float, *figures: int) -> list[float]:
    """Roundings to so many figures. A final 5 may go either way, and an int is not rounded."""
    ends = () if isinstance(value, Integral) else _near(value, 0, "")[:2]
    return sorted({float(f"{end:.{count}g}") for end in ends for count in figures})


def verdicts_for(
    answer: float, tolerance: float | None, hints: Mapping[float, str]
) -> list[Verdict]:
    """What to say to each reply, the kindest first: no hint blames a correct rounding."""
    for value in [answer, *hints]:
        if not isinstance(value, Real) or not math.isfinite(value):
            raise ValueError(f"An answer, right or wrong, is one finite number, not {value!r}.")
    may_round = tolerance is None or tolerance >= TOLERANCE
    if tolerance is None:
        tolerance = 0 if math.isclose(answer, round(answer), rel_tol=ROUNDING_ERROR) else TOLERANCE
    if not 0 <= tolerance < 1:
        raise ValueError(f"tolerance is relative, from 0 to below 1 (0.01 is 1%), not {tolerance}.")
    right = _near(answer, tolerance, RIGHT)
    fine, coarse = _rounded(answer, 2, 3, 4), _rounded(answer, 1)
    verdicts = [right, *(_near(v, 0, RIGHT if may_round else CLOSE, figures=2) for v in fine)]
    roundings = [_near(value, 0, CLOSE) for value in fine + coarse]
    for wrong, hint in hints.items():
        if right.low <= wrong <= right.high:
            raise ValueError(
                f"The wrong answer {wrong:g} would be accepted as {answer:g}: "
                "lower the tolerance, or change the question's numbers."
            )
        if any(low <= wrong <= high for low, high, _, _ in roundings):
            verdicts.append(_near(wrong, 0, f"{CLOSE} If your number is exact: {hint}"))
    verdicts += roundings
    slips = [(wrong, f"{WRONG} {hint}") for wrong, hint in hints.items()] + [(-answer, LOST_SIGN)]
    verdicts += [_near(wrong, tolerance, hint) for wrong, hint in slips]
    verdicts += [_near(v, 0, hint) for wrong, hint in slips for v in _rounded(wrong, 1, 2, 3, 4)]
    return verdicts


def live_widget(question: str, verdicts: list[Verdict]) -> dict[str, object]:
    import ipywidgets

    reply = ipywidgets.Text(description="Your answer", style={"description_width": "initial"})
    button = ipywidgets.Button(description="Check")
    feedback = ipywidgets.HTMLMath()

    def check(_: object) -> None:
        feedback.value = display.text_with_maths(judge(reply.value, verdicts))

    reply.observe(lambda _: setattr(feedback, "value", ""), "value")
    reply.on_msg(lambda *_: check(reply))  # a text box sends a message when Enter is pressed
    button.on_click(check)
    prompt = ipywidgets.HTMLMath(f"<b>Check yourself.</b> {display.text_with_maths(question)}")
    return display.widget_view(prompt, ipywidgets.HBox([reply, button]), feedback)


def ask(
    question: str,
    answer: float,
    *,
    tolerance: float | None = None,
    hints: Mapping[float, str] | None = None,
) -> None:
    """Show a question in a notebook, with a box that checks the reader's answer.

    A reply may be written as 0.625, 0,625, 5/8, 62.5%, 3/π or 2.6×10^-3. A script only prints
    the question.

    Parameters
    ----------
    question : str
        Plain text, with maths between dollar signs.
    answer : float or int
    tolerance : float, optional
        A reply is right if ``|reply − answer| ≤ tolerance · |answer|``. By default a whole number
        must be met exactly, and any other within 1%. A correct rounding to two figures is right
        too, unless the answer is an int or the tolerance is set below 1%.
    hints : dict, optional
        For each likely wrong answer, what to tell a reader who gives it.

    Examples
    --------
    In a notebook::

        ask("What is $2/(3 h^3)$ if $h = 2$?", 2 / 24, hints={2 / 6: "You divided by $h$."})
    """
    verdicts = verdicts_for(answer, tolerance, hints or {})
    if not display.in_notebook():
        print(f"Check yourself: {question}")
        return
    # A digest lets nbval guard the answer without showing it. Rounding twice keeps a value such
    # as 0.03125 from falling on either side as the last bit changes from machine to machine.
    rounded = str(answer) if isinstance(answer, Integral) else f"{float(f'{answer:.10g}'):.4g}"
    key = hashlib.sha256(f"{question} {rounded}".encode()).hexdigest()[:8]
    summary = {"text/plain": f"Check yourself: {question} [answer key {key}]"}
    if book := display.book_outputs():
        display.publish(summary | book.question_formats(question, rounded, verdicts))
    else:
        display.publish(summary | live_widget(question, verdicts))

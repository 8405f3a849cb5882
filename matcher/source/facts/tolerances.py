"""A failed ``assert_allclose``: rounding, or a wrong result."""

import re
from collections.abc import Iterator

from matcher.source.facts.fact import Fact, Subject

_NUMBER = r"\d{1,30}(?:\.\d{0,30})?(?:e[+-]?\d{1,3})?"
_FAILED = re.compile(r"Not equal to tolerance|Arrays are not almost equal|are not close!")
_ABSOLUTE = re.compile(rf"(?:Max|Greatest) absolute difference[a-z ]*: ({_NUMBER})")
_RELATIVE = re.compile(rf"(?:Max|Greatest) relative difference[a-z ]*: ({_NUMBER})")
_SHARE = re.compile(r"Mismatched elements: (\d+) / (\d+)")
_SHAPES = re.compile(r"\(shapes (\([\d, ]{0,80}\)), (\([\d, ]{0,80}\)) mismatch\)")
_ARRAY = re.compile(r"(?m)^(?:E +)? ?(?:x|y|ACTUAL|DESIRED): array\(((?:.*\n(?:E| ) {4,})*.*)")
_ROUNDING = {"float64": 1e-11, "float32": 1e-4, "float16": 1e-2, "bfloat16": 5e-2}
"""The share of the values' size that rounding can reach over a model's many operations."""
_WRONG = 0.05
_URL = "https://numpy.org/doc/stable/reference/generated/numpy.testing.assert_allclose.html"
_DIAGNOSIS = (
    "To find where it goes wrong, run the script here with a diagnosis (`tvmkb run --diagnose`)."
)


def tolerance_facts(subject: Subject) -> Iterator[Fact]:
    context = subject.error.context
    found = _FAILED.search(context) if subject.error.type == "AssertionError" else None
    if found and (text := _reading(context[found.start() :][:4000])):
        yield Fact("tolerance", text, _URL)


def _reading(report: str) -> str:
    if shapes := _SHAPES.search(report):
        return f"No values were compared: the shapes `{shapes[1]}` and `{shapes[2]}` differ."
    if re.search(r"(?:nan|inf) location mismatch", report):
        return (
            "One result has NaN or infinity where the other has none, which is not rounding. "
            f"Look for an overflow, or for an output that was never written. {_DIAGNOSIS}"
        )
    absolute, relative = _ABSOLUTE.search(report), _RELATIVE.search(report)
    if not (absolute and relative):
        return ""
    arrays = [re.split(r"shape=|dtype=", each)[0] for each in _ARRAY.findall(report)[:2]]
    sizes = [max(map(float, re.findall(_NUMBER, each)), default=0) for each in arrays]
    gap, ratio, size = float(absolute[1]), float(relative[1]), max(sizes, default=0)
    # The largest ratio is usually at a value near zero, so the values' own size is the measure.
    share = min(ratio, gap / size) if size else ratio
    stated = [each for each in reversed(_ROUNDING) if f"dtype={each}" in report]
    dtype = stated[0] if stated else "float32"
    count = _SHARE.search(report)
    facts = f"{count[1]} of {count[2]} values differ" if count else "The values differ"
    facts += f", by at most {gap:.2g}" + (f" where they reach {size:.2g}." if size else ".")
    if arrays and not any("." in each for each in arrays):
        return f"{facts} They are integers, so only a step that rounds can explain a gap of 1."
    if share <= _ROUNDING[dtype]:
        atol = f"{10 * gap:.0e}".replace("e-0", "e-")
        return (
            f"{facts} That looks like rounding in {dtype}, not a wrong result: TVM adds numbers "
            f"in another order. Compare with a wider tolerance, such as `atol={atol}`."
        )
    if not size:
        return ""
    if share < _WRONG:
        return (
            f"{facts} That is more than usual rounding in {dtype}. It fits a step in lower "
            f"precision or an approximation, and also a small fault. {_DIAGNOSIS}"
        )
    zeros = " The first result shows only zeros, as if it was never written." * (sizes[0] == 0)
    return (
        f"{facts} That is far beyond rounding in {dtype}: the results really differ.{zeros} Check "
        f"that both sides get the same inputs, weights and layout. {_DIAGNOSIS}"
    )

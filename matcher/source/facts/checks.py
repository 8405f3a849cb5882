"""A failed comparison: which value was on which side."""

import re
from collections.abc import Iterator, Sequence

from matcher.source.facts.fact import Fact, Subject
from matcher.source.messages.origin import Origin
from matcher.text.normalising import squash

_COMPARED = re.compile(
    r"Check failed: (?P<condition>(?:(?!Check failed| is false).){3,300}?)"
    r" \((?P<left>[^\n]{1,80}?) vs\. (?P<right>(?:[^()\n]|\([^()\n]*\)){1,80})\)"
)
_OPERATOR = re.compile(r" (==|!=|<=|>=|<|>) ")
_CONSTANT = re.compile(r"-?[\d.]+[uUlLf]*|true|false|nullptr")
_NEEDS = {
    "==": "equal to",
    "!=": "different from",
    "<": "less than",
    "<=": "at most",
    ">": "greater than",
    ">=": "at least",
}
_DEVICES = {
    "1": "CPU", "2": "CUDA", "3": "CUDA's pinned host memory", "4": "OpenCL", "7": "Vulkan",
    "8": "Metal", "10": "ROCm", "15": "WebGPU", "16": "Hexagon",
}  # fmt: skip
"""DLPack's numbers, without those whose meaning changed between releases."""
# The macro that prints both sides, for a check that the index cannot place.
_MACRO = ("0.19.0", "include/tvm/runtime/logging.h")


def check_facts(subject: Subject, origins: Sequence[Origin]) -> Iterator[Fact]:
    """Which side had which value.

    Names come from the source if it is known, since pasting loses underscores and stars.
    """
    found = _COMPARED.search(subject.error.message[:1200])
    if found is None:
        return
    condition, url = found["condition"], ""
    written = origins[0].condition if origins else ""
    same_operators = _OPERATOR.findall(written) == _OPERATOR.findall(condition)
    if origins and squash(written) == squash(condition) and same_operators:
        condition, url = written, url if origins[0].alternatives else origins[0].url
    operators = [
        each for each in _OPERATOR.finditer(condition) if _outside(condition, each.start())
    ]
    if len(operators) != 1:
        return
    left, right = condition[: operators[0].start()], condition[operators[0].end() :]
    devices = _DEVICES if "device_type" in condition else {}
    values = [
        f"`{side}` was `{value.strip()}`" + (f" ({devices[value]})" if value in devices else "")
        for side, value in ((left, found["left"]), (right, found["right"]))
        if value.strip() and not _CONSTANT.fullmatch(side)
    ]
    if values:
        needs = f"The check needs `{left}` to be {_NEEDS[operators[0][1]]} `{right}`"
        text = f"{needs}, but {' and '.join(values)}."
        if url:
            yield Fact("check", text, url)
        else:
            macro = subject.table.url(*_MACRO)
            yield Fact("check", f"{text} The check macros print the left side first.", macro)


def _outside(code: str, at: int) -> bool:
    """Whether a position lies in no brackets."""
    return sum(map(code[:at].count, "([{")) == sum(map(code[:at].count, ")]}"))

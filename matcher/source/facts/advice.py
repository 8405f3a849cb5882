"""What to write instead, for a wrong argument or a missing member. See ``advice.toml``."""

import re
import tomllib
from functools import cache
from pathlib import Path
from string import Template

from matcher.releases import in_range
from matcher.source.facts.fact import Subject

_SPELLINGS = {
    "var": ("tvm.tirx.Var", "tvm.tir.Var"),
    "tensor": ("tvm.runtime.tensor", "tvm.nd.array"),
    "shape": ("tvm.runtime.ShapeTuple", "tvm_ffi.Shape"),
    "tensor_type": ("relax.TensorType", "relax.TensorStructInfo"),
}


def for_argument(subject: Subject, wanted: str, given: str) -> str:
    """Advice for a wrong argument. ``given`` is in square brackets if it is an item's class."""
    return _first(subject, "argument", wanted=wanted, given=given)


def for_member(subject: Subject, owner: str, member: str) -> str:
    """Advice for a missing member. ``owner`` is the defining name of a class or a module."""
    return _first(subject, "member", owner=owner, member=member)


def _first(subject: Subject, kind: str, **values: str) -> str:
    interface = subject.interface
    for entry in _entries()[kind]:
        fits = all(re.search(entry[key], value) for key, value in values.items())
        needed = Template(entry.get("exists", "tvm")).substitute(values)
        if (
            fits
            and interface.resolve(needed)
            and in_range(interface.release, entry.get("releases", "")) is not False
        ):
            names = {
                key: next(filter(interface.resolve, spellings), spellings[-1])
                for key, spellings in _SPELLINGS.items()
            }
            return Template(entry["text"]).substitute(names | values)
    return ""


@cache
def _entries() -> dict[str, list[dict[str, str]]]:
    return tomllib.loads(Path(__file__).with_name("advice.toml").read_text("utf-8"))

"""A name that was looked up by a string: an operator, a function or a configuration key."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from matcher.source.facts.fact import Fact, Subject, listed, quoted, short
from matcher.source.facts.nearest import nearest, other_spellings

_NAME = r"['\"`]?(\w[\w.-]{0,98}\w)"
_OPERATOR = re.compile(rf"Operator {_NAME}\W* is not registered")
_GLOBAL = re.compile(rf"Cannot find global function {_NAME}")
_OPTION = re.compile(rf"Invalid config option {_NAME}\W* candidates are:(.*)")
_IN_MODULE = re.compile(rf"Module has no function {_NAME}")
_VM_FILES = ("runtime/vm.py", "runtime/relax_vm.py")


def lookup_facts(subject: Subject) -> Iterator[Fact]:
    message = subject.error.message[:8000]
    if found := _OPTION.search(message):
        if close := _meant(found[1], re.findall(r"[\w.]+", found[2])):
            text = f"There is no option {quoted(found[1])}. The nearest is {close}."
            yield Fact("member", text, subject.source_url("src/ir/transform.cc"))
    elif found := _IN_MODULE.search(message):
        yield from _in_vm(subject, found[1])
    elif (found := _OPERATOR.search(message) or _GLOBAL.search(message)) and subject.has_interface:
        yield from _registered(subject, found[1], found.re is _OPERATOR)


def _registered(subject: Subject, name: str, is_operator: bool) -> Iterator[Fact]:
    """Suggest the nearest registered name.

    A name that some release registers is not a typo, and has a fact of its own.
    """
    interface = subject.interface
    names = interface.operators if is_operator else interface.globals
    if name in names or subject.table.look_up(name, "function"):
        return
    if close := _meant(name, names):
        what = "operator" if is_operator else "global function"
        text = (
            f"In {short(interface.release)}, no {what} is named `{name}`. The nearest is {close}."
        )
        url = subject.source_url("python/tvm/ir/op.py" if is_operator else "python/tvm/__init__.py")
        yield Fact("member" if is_operator else "lookup", text, url)


def _meant(wrong: str, names: Sequence[str]) -> str:
    """The names probably meant, as text: those with the same last part, or spelt nearly so."""
    first, leaf = wrong.partition(".")[0], wrong.rpartition(".")[2]
    family = [name for name in names if name.startswith(first) or first == leaf]
    leaves = {name.rpartition(".")[2] for name in family}
    meant = [leaf] if leaf in leaves else other_spellings(leaf, sorted(leaves))
    close = sorted((name for name in family if name.rpartition(".")[2] in meant), key=len)
    close = close or get_close_matches(wrong, family, n=1, cutoff=0.88)
    return listed([quoted(name) for name in close[:2]], "or")


def _in_vm(subject: Subject, name: str) -> Iterator[Fact]:
    step = next((step for step in subject.caller.steps if step.path.endswith(_VM_FILES)), None)
    if step is None:
        return
    text = f"The VM has no Relax function named {quoted(name)}."
    if names := subject.caller.functions:
        shown = [quoted(each) for each in nearest(name, names) or names[:6]]
        text += f" Your module has {listed(shown)}."
    else:
        text += (
            " A function keeps the name that it has in the `IRModule`: `export_tvm` takes it from"
            " the spec, often `forward`, and the importers use `main`."
            " `mod.get_global_vars()` lists the names."
        )
    yield Fact("lookup", text, subject.source_url(step.path))

"""A member that a module or an object lacks: where it lives, or the nearest name that exists."""

import re
from collections.abc import Iterator

from matcher.logs.types import LoggedError
from matcher.source.facts.advice import for_member
from matcher.source.facts.fact import Fact, Subject, listed_names, short
from matcher.source.facts.nearest import nearest, other_spellings
from matcher.source.interface.interface import Interface, releases
from matcher.source.names.dotted import leaf
from matcher.source.names.missing import missing_name

_OBJECT = r"(?:'(?P<owner>[\w.]{1,99})' object|<class '(?P<home>tvm[\w.]{1,99})'>)"
_ATTRIBUTE = re.compile(rf"{_OBJECT} has no attribute '?(?P<member>[A-Za-z]\w{{0,99}})")
_PROTOCOLS = {
    "__getitem__": (r"'(\w+)' object is not subscriptable", "cannot be indexed"),
    "__call__": (r"'(\w+)' object is not callable", "cannot be called"),
    "__len__": (r"object of type '(\w+)' has no len", "has no length"),
    "__iter__": (r"'(\w+)' object is not iterable", "cannot be iterated"),
    "__add__": (r"(?:unsupported|bad) operand type.*'(Tensor|NDArray)'", "lacks that operator"),
}
_NOT_OFFERED = re.compile(r"testing|legalize|backend|frontend|grad|training|script|parser|builder")
_RELATED = {"te": "topi", "tirx": "s_tir", "s_tir": "tirx"}
_MOST_SHOWN = 3
_MOST_LISTED = 12


def member_facts(subject: Subject) -> Iterator[Fact]:
    if fact := mistaken_module_member(subject.error):
        yield fact
        return
    caller, moved = subject.caller, subject.moved
    is_tvms_own = any(step.frame.function != "__getattr__" for step in caller.steps)
    if not subject.has_interface or (is_tvms_own and caller.code):
        return
    if dotted := missing_name(subject.error):
        has_successor = moved and any(move.sure for move in moved.successors)
        if not (has_successor or (moved and moved.your_release == "has it")):
            yield from _of_module(subject, dotted, is_dated=bool(moved and moved.releases))
    elif not is_tvms_own and (subject.version or "tvm" in subject.error.context.lower()):
        yield from _of_object(subject)


def mistaken_module_member(error: LoggedError) -> Fact | None:
    """A runtime module takes an attribute that it lacks for the name of a compiled function.

    To look for it, the module loads its code. That can fail in any way, as it does for another
    CPU, and the error then says nothing about the real mistake: a renamed or misspelt method.
    """
    frames = ((frame.file.replace("\\", "/"), frame.function) for frame in error.frames)
    is_lookup = any(file.endswith("tvm_ffi/module.py") and f == "__getattr__" for file, f in frames)
    subject = Subject(error, releases()[-1])  # The class is the same from 0.22 on.
    if not is_lookup or error.type == "AttributeError" or subject.caller.steps:
        return None
    home = subject.interface.resolve("runtime.Module")
    for member in re.findall(r"\.([a-z]\w{0,99})", subject.caller.code):
        advice = for_member(subject, home, member) or _close(subject.interface, home, member)
        if advice and member not in subject.interface.members(home):
            text = (
                f"A runtime module has no `{member}`. TVM took it for the name of a compiled "
                f"function, and failed while it looked for that. {advice}"
            )
            return Fact("member", text, subject.source_url(subject.interface.path(home)))
    return None


def _of_module(subject: Subject, dotted: str, is_dated: bool) -> Iterator[Fact]:
    """Facts on a name that a module lacks.

    ``is_dated`` means that another release has it. Its history then tells more than a similar name
    elsewhere.
    """
    interface = subject.interface
    module, _, member = dotted.rpartition(".")
    home = interface.resolve(module)
    members = interface.members(home)
    if not members or member in members or interface.resolve(dotted):
        return
    written = re.search(rf"(?<![\w.])([\w.]{{1,99}})\.{member}\b", subject.caller.code)
    prefix = written[1] if written else module
    below = _below(interface, home, prefix)
    leaves = dict.fromkeys(map(leaf, below))
    meant = [member] if member in leaves or home == "tvm" else other_spellings(member, leaves)
    found = [name for name in below if leaf(name) in meant]
    start = f"In {short(interface.release)}, `{module}` has no `{member}`."
    if advice := for_member(subject, home, member):
        text = advice
    elif is_dated:
        return
    elif found:
        text = f"Write {_either(found, below)}."
    elif elsewhere := _elsewhere(interface, home, member):
        text = f"TVM has that name as {listed_names(elsewhere)}."
    elif close := nearest(member, [name for name, to in members.items() if to]):
        text = f"The nearest name is {listed_names([f'{prefix}.{name}' for name in close], 'or')}."
    else:
        return
    yield Fact("member", f"{start} {text}", subject.source_url(interface.path(home)))


def _below(interface: Interface, module: str, prefix: str) -> dict[str, str]:
    """The homes of the names in a module and two levels of submodules, the nearest first."""
    names: dict[str, str] = {}
    level = {prefix: module}
    for depth in range(3):
        inner = {
            f"{written}.{name}": to
            for written, home in level.items()
            for name, to in interface.members(home).items()
            if to
        }
        names |= {name: to for name, to in inner.items() if to not in interface.modules}
        level = {
            name: to
            for name, to in inner.items()
            if to in interface.modules
            and not _NOT_OFFERED.search(name.removeprefix(prefix))
            and (to.startswith(f"{module}.") or (depth == 0 and ".op." in to))
        }
    return names


def _either(found: list[str], homes: dict[str, str]) -> str:
    """The shortest names, one for each thing."""
    nearest_names = [name for name in found if name.count(".") == found[0].count(".")]
    by_home = {homes[name]: name for name in reversed(nearest_names)}
    return listed_names(sorted(by_home.values())[:_MOST_SHOWN], "or")


def _elsewhere(interface: Interface, module: str, member: str) -> list[str]:
    """The same name in a related package. Another IR's function of that name would not help."""
    if re.search(r"frontend|script", module):
        return []
    parts = set(module.split(".")[1:2] + module.split(".")[-1:])
    parts |= {_RELATED.get(part, part) for part in parts}
    names = sorted({interface.public(home) for home in interface.homes(member)}, key=len)
    return [
        name
        for name in names
        if (parts - {"tvm", "nn"}).intersection(name.split(".")) and not _NOT_OFFERED.search(name)
    ][:_MOST_SHOWN]


def _of_object(subject: Subject) -> Iterator[Fact]:
    interface, message = subject.interface, subject.error.message[:400]
    if found := _ATTRIBUTE.search(message):
        name, member = found["home"] or found["owner"], found["member"]
        lack = f"has no `{member}`"
    else:
        fitting = ((re.search(form, message), key) for key, (form, _) in _PROTOCOLS.items())
        found, member = next(((each, key) for each, key in fitting if each), (None, ""))
        if found is None:
            return
        name, lack = found[1], _PROTOCOLS[member][1]
    owners = _owners(subject, name, member)
    advised = [(home, text) for home in owners if (text := for_member(subject, home, member))]
    close = [(home, text) for home in owners if (text := _close(interface, home, member))]
    if not advised and not close and len(owners) == 1 and not member.startswith("_"):
        own = interface.own_members(owners[0])
        if 1 < len(own) <= _MOST_LISTED:
            close = [(owners[0], f"It has {listed_names(own)}.")]
    for home, text in (advised or close)[:1]:
        start = f"In {short(interface.release)}, `{interface.public(home)}` {lack}."
        yield Fact("member", f"{start} {text}", subject.source_url(interface.path(home)))


def _owners(subject: Subject, name: str, member: str) -> list[str]:
    """The classes of that name which the object can have."""
    interface = subject.interface
    homes = interface.classes(name.replace("tvm_ffi.core.", ""))
    if seen := [home for home in subject.caller.seen.values() if home.endswith(f".{name}")]:
        homes = [home for home in homes if home in seen]
    # An nn.Module's forward is run on symbolic tensors, and only while it is exported.
    elif name == "Tensor":
        is_traced = "frontend/nn/exporter.py" in subject.error.context.replace("\\", "/")
        homes = [home for home in homes if (".nn.core." in home) == is_traced]
    lacking = [home for home in homes if member not in interface.members(home)]
    return sorted(lacking, key=lambda home: (not home.startswith("tvm."), ".runtime." not in home))


def _close(interface: Interface, home: str, member: str) -> str:
    if member.startswith("_"):
        return ""
    if ".nn.core.Tensor" in home and (operators := interface.members(interface.resolve("op"))):
        for name in [member] if member in operators else other_spellings(member, operators):
            return f"Use the function `nn.op.{name}`."
    names = [name for name in interface.members(home) if not name.startswith("_")]
    close = listed_names(nearest(member, names), "or")
    return close and f"The nearest name is {close}."

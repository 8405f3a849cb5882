"""The asker's call: which argument is at fault, and what the function takes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from matcher.logs.types import LoggedError
from matcher.source.facts.advice import for_argument
from matcher.source.facts.calls import CHECKED, Call, askers_calls, bind_arguments, function_of
from matcher.source.facts.fact import Fact, Subject, listed, listed_names, quoted, short
from matcher.source.facts.nearest import nearest
from matcher.source.facts.signatures import REFUSAL
from matcher.source.interface.interface import Parameter, PythonFunction
from matcher.source.interface.typenames import from_native, plain, refuses

_NATIVE_FORMS = (
    re.compile(
        r"Mismatched type on argument #(?P<number>\d{1,2}) when calling: `(?P<native>[\w.]+)"
        r"\((?P<list>[^`]*)`\. Expected `[^`]+` but got `(?P<given>[^`]+)`"
    ),
    re.compile(
        r"In function (?P<native>[\w.]+)\((?P<list>.{0,700}?): error while converting argument "
        r"(?P<number>\d{1,2}): .{0,300}?but (?:got|get) (?P<given>[\w.]+(?:\[.*\])?)"
    ),
)
_CONVERTED = re.compile(r"Cannot convert from type `(?P<given>[^`]+)` to `(?P<wanted>[^`]+)`")
_ITEM = re.compile(r"(list|dict)\[(?:index \d+: |K, some value is )(.*)\]")
_NAMED_CLASS = re.compile(r"<class '([\w.]+)'>|'([\w.]+)' object|of type '(\w+)'")
_LITERALS = {
    "dict": r"\{(?:.*:.*)?\}|dict\(.*\)",
    "list": r"\[[^\]]*\]|\[.*,.*\]",
    "tuple": r"\([^()]*,.*\)",
    "str": r"""f?"[^"]*"|f?'[^']*'""",
    "int": r"-?\d+",
    "float": r"-?\d*\.\d*(?:e-?\d+)?",
}
_OF_ARGUMENTS = ("TypeError", "AttributeError", "AssertionError", "ValueError")
_IN_WORDS = {"runtime.Tensor": "a runtime tensor or a NumPy array", "object": "a Python object"}
_HOLDER = "3rdparty/tvm-ffi/include/tvm/ffi/function_details.h"


@dataclass(frozen=True)
class _Mismatch:
    wanted: str
    given: str
    """Empty if the log does not say."""
    parameter: Parameter | None = None
    """The parameter of the asker's call; None if the value is not known to come from it."""
    inner: str = ""
    """What refused the value, if no parameter is known."""


def call_facts(subject: Subject) -> Iterator[Fact]:
    calls = askers_calls(subject)
    call = calls[0] if len(calls) == 1 else None
    mismatch = _native(subject, call) or (call and _in_python(subject, call))
    if mismatch:
        yield _mismatch_fact(subject, mismatch, call)
    for each in calls:
        # A failure deep in the native library says nothing about the arguments.
        is_near = len(each.steps) <= 2 and not _is_native(subject.error)
        if mismatch or is_near or subject.error.type == "ScheduleError":
            yield from _signature_fact(subject, each)


def _signature_fact(subject: Subject, call: Call) -> Iterator[Fact]:
    function, message = call.function, subject.error.message[:600]
    if function.written.startswith("__"):
        return
    text = f"In {short(subject.interface.release)}, `{function.name}` takes `{function.signature}`."
    url = subject.source_url(function.path, function.line)
    refusal = None if call.steps else REFUSAL.search(message)
    if refusal and (keyword := refusal["keyword"]):
        free = [each.name for each in function.parameters if each.name not in call.given]
        close = listed_names(nearest(keyword, free)[:2], "or")
        text += f" It has no {quoted(keyword)}" + (f"; the nearest is {close}." if close else ".")
    elif refusal and refusal["given"]:
        plural = (p for p in function.parameters if re.match(r"(?i)[^,]*(list|tuple|seq)", p.type))
        if several := next(plural, None):
            text += f" Several values for `{several.name}` go in one list."
    elif not refusal:
        named = [name for name in call.given if re.search(rf"[`'\"]{name}[`'\"]", message)]
        gave = listed([f"{quoted(call.given[name])} for `{name}`" for name in named])
        text += f" You gave {gave}." if gave and not CHECKED.search(message) else ""
    yield Fact("argument" if refusal else "call", text, url)


def _mismatch_fact(subject: Subject, mismatch: _Mismatch, call: Call | None) -> Fact:
    wanted, given, parameter = mismatch.wanted, mismatch.given, mismatch.parameter
    item, must = _ITEM.fullmatch(given), f"must be {_a_or_an(wanted)}"
    kind = f"a {item[1]} that holds {_a_or_an(item[2])}" if item else given and _a_or_an(given)
    kind = _IN_WORDS.get(given, kind)
    advice = for_argument(subject, wanted, f"[{item[2]}]" if item else given)
    if call and parameter:
        if "*" in parameter.name and re.match(r"(?i)list|tuple", given):
            advice = "Give them one by one, or unpack the list with `*`."
        name = parameter.name.lstrip("*")
        what = f"Each of the `{name}`" if name != parameter.name else f"`{name}`"
        source = quoted(call.given[name]) if name in call.given else ""
        gave = f"{kind} ({source})" if kind and source else kind or source or "something else"
        text = f"{what} of {_title(call.function)} {must}, and you gave {gave}."
    else:
        text = f"{mismatch.inner} {must}, and it got {kind or 'something else'}."
        if call and not call.function.written.startswith("__"):
            text = f"Inside your call of `{call.function.name}`, {text[0].lower()}{text[1:]}"
    url = subject.source_url(call.function.path, call.function.line) if call else ""
    return Fact("argument", f"{text} {advice}".rstrip(), url or subject.source_url(_HOLDER))


def _title(function: PythonFunction) -> str:
    return "a pass" if function.name == "Pass.__call__" else f"`{function.name}`"


def _a_or_an(name: str) -> str:
    return f"{'an' if re.match('(?i)[aeio]|nn|nd', name) else 'a'} {quoted(name)}"


def _native(subject: Subject, call: Call | None) -> _Mismatch | None:
    """A native function's refusal, traced back to the parameter that the value came from."""
    message = subject.error.message[:2000]
    if converted := _CONVERTED.search(message):
        mismatch = _Mismatch(from_native(converted["wanted"]), from_native(converted["given"]))
        return _by_annotation(mismatch, call)
    found = _NATIVE_FORMS[0].search(message) or _NATIVE_FORMS[1].search(subject.error.context)
    if found is None:
        return None
    types, number = _native_types(found["list"]), int(found["number"])
    if number >= len(types):
        return None
    given = "" if found["given"] == "Object" else from_native(found["given"])
    inner = f"Argument {number + 1} of {quoted(found['native'])}"
    mismatch = _Mismatch(from_native(types[number]), given, inner=inner)
    if found["native"].startswith(("vm.builtin.", "ffi.ModuleGet")):
        return _of_runtime(found["native"], mismatch)
    steps = subject.caller.steps
    last = function_of(subject, steps[-1]) if steps else None
    names = {each[number] for each in last.passes if len(each) == len(types)} if last else set()
    if last is None or len(names) != 1 or not last.parameter(name := names.pop()):
        return mismatch
    mismatch = replace(mismatch, inner=f"`{name}` of {_title(last)}")
    if call is None or not (parameter := _traced(subject, call, name)):
        return mismatch
    source = call.given.get(parameter.name, "")
    given = given or _class_of(subject, call, parameter)
    if given == "list" and "list[" in mismatch.wanted and re.search(r"""[\[(,] *["']""", source):
        given = "list[index 0: str]"
    if "*" in parameter.name and source.startswith(("[", "(")):
        return _Mismatch(re.sub(r".*list\[(\w+).*", r"\1", mismatch.wanted), "list", parameter)
    wanted = parameter.type if mismatch.wanted.endswith("Object") else mismatch.wanted
    return _Mismatch(wanted or mismatch.wanted, given, parameter)


def _native_types(text: str) -> list[str]:
    """The types in ``0: A, 1: (0: B) -> C) -> D``. A callback's own parameters are nested."""
    types, depth = [""], 0
    for character in text.replace("->", "→"):
        depth += (character in "(<[") - (character in ")>]")
        if depth < 0:
            break
        if character == "," and depth == 0:
            types.append("")
        else:
            types[-1] += character
    return [each.partition(": ")[2].replace("→", "->") for each in types]


def _of_runtime(native: str, mismatch: _Mismatch) -> _Mismatch | None:
    """Reword the refusals of runtime functions that check or look up a compiled function."""
    if native == "ffi.ModuleGetFunction":
        return replace(
            mismatch, inner="A compiled module was unpacked or indexed like a tuple. Its index"
        )
    wanted = {"check_shape_info": "ShapeTuple", "check_tuple_info": "tuple"}
    if kind := wanted.get(native.rpartition(".")[2]):
        return _Mismatch(kind, mismatch.given, inner="One argument of your compiled function")
    return None


def _traced(subject: Subject, call: Call, name: str) -> Parameter | None:
    """The parameter that was handed down, from frame to frame, as ``name`` of the last."""
    for outer, inner in zip(call.steps[-2::-1], call.steps[:0:-1], strict=True):
        function = function_of(subject, inner)
        source = bind_arguments(function, outer.code).get(name, "") if function else ""
        if not source.isidentifier():
            return None
        name = source
    return call.function.parameter(name) if call.steps else None


def _by_annotation(mismatch: _Mismatch, call: Call | None) -> _Mismatch | None:
    """For an error that names no argument, blame the only parameter of the wanted type."""
    if call is None or len(call.steps) != 1:
        return None
    word = re.findall(r"\w+", mismatch.wanted)[-1:]
    fitting = [p for p in call.function.parameters if set(word) & set(re.findall(r"\w+", p.type))]
    return replace(mismatch, parameter=fitting[0]) if len(fitting) == 1 else None


def _in_python(subject: Subject, call: Call) -> _Mismatch | None:
    """An argument of the wrong class, which made TVM's Python code fail."""
    error, function = subject.error, call.function
    if checked := CHECKED.search(error.message[:600]):
        parameter = function.parameter(checked["parameter"])
        if parameter is None:
            return None
        if checked["item"] and "*" not in parameter.name:
            return _Mismatch(parameter.type, f"list[index 0: {checked['given']}]", parameter)
        return _Mismatch(checked["wanted"], checked["given"], parameter)
    if error.type not in _OF_ARGUMENTS or not call.steps or _is_native(error):
        return None
    named = _NAMED_CLASS.search(error.message[:600])
    culprit = plain(named[named.lastindex or 0]) if named else ""
    lacking = re.search(r"has no attribute '?(\w+)", error.message[:600])
    code, misfits = call.steps[-1].code, []
    for parameter in function.parameters:
        given = _class_of(subject, call, parameter)
        name = re.escape(parameter.name)
        is_used = re.search(rf"(?<![\w.'\"]){name}\b(?! *=[^=])", code)
        is_read = lacking and re.search(rf"(?<![\w.]){name}\.{lacking[1]}\b", code)
        is_iterated = "not iterable" in error.message and re.search(rf" in {name}[:\]) ]", code)
        if is_read or is_iterated:
            if given and given.rpartition(".")[2] != culprit.rpartition(".")[2]:
                continue
            given = culprit
        elif not given or not (given == culprit or (is_used and not lacking)):
            continue
        if given == "NoneType" and parameter.default == "None":
            continue
        if given and refuses(parameter.type, _lineage(subject, given)):
            misfits.append(_Mismatch(parameter.type, given, parameter))
    if misfits[1:] and len({(each.wanted, each.given) for each in misfits}) == 1:
        names = listed_names(each.parameter.name for each in misfits if each.parameter)
        return replace(misfits[0], parameter=None, inner=f"Each of {names}")
    return misfits[0] if len(misfits) == 1 else None


def _is_native(error: LoggedError) -> bool:
    last = error.frames[-1] if error.frames else None
    return last is not None and (last.native or bool(re.search(r"_ffi\b|\.pxi", last.file)))


def _class_of(subject: Subject, call: Call, parameter: Parameter) -> str:
    """The class of a literal, or of an argument or variable that ``tvmkb ask --`` described."""
    source = call.given.get(parameter.name, "")
    inside = f"{call.function.home.rpartition('.')[2]}.{parameter.name}"
    literal = (kind for kind, form in _LITERALS.items() if re.fullmatch(form, source))
    seen = subject.caller.seen
    return next(literal, "") or plain(seen.get(inside) or seen.get(source, ""))


def _lineage(subject: Subject, name: str) -> list[str]:
    interface = subject.interface
    homes = interface.classes(name.rpartition(".")[2])
    return [name, *(base for home in homes for base in interface.lineage(home))]

"""Porting rules for targets."""

import re

import libcst as cst

from runner.editing.targets import (
    COMPLAINT,
    TARGET,
    TARGET_KIND,
    edit_options,
    is_given_as_target,
    target_strings,
)
from runner.editing.tree import argument, called, root_of
from runner.editing.tvm_calls import GRAPH_BUILD
from runner.upgrade.context import Upgrade
from runner.upgrade.kinds import kind_of

# Options that moved from the target to arguments of relay.build: its name, and the default kind.
_MOVED = {
    "runtime": ("cpp", ("system-lib",)),
    "executor": ("graph", ("link-params", "unpacked-api", "interface-api")),
}
_CASE = "target-string-no-longer-parsed"
_LISTS = re.compile(r"mattr|keys|libs|cl-opt|llvm-options")
_TEXTS = re.compile(r"m(cpu|triple|float-abi|abi|arch)|arch|device|model|tag|jit")
_NUMBERS = re.compile(
    r"num-cores|opt-level|vector-width|vtcm-capacity|max_\w+|thread_warp_size|registers_per_block"
)
_FLAGS = re.compile(r"fast-math(-\w+)?|supports_\w+")
_FIELD = r"\{[^{}\"'\\]+\}"
_OPTION = re.compile(rf" +--?([a-z][\w-]*)(?:(?:=| +(?!-))((?:{_FIELD}|[\w.,+-])+))?")
_STARTS_WITH_KIND = re.compile(rf"{TARGET_KIND}( |$)")
_NO_DEVICE = re.compile(r"(llvm|c|nvptx)$|\w+ +-")


def target_options(script: Upgrade) -> None:
    """Replaces target options that TVM dropped, such as ``-target`` and ``-system-lib``."""
    strings = [
        node
        for node in target_strings(script)
        if not script.guard_of(node) and not COMPLAINT.search(script.keep)
        # An error from a run also proves that TVM reads the string.
        if COMPLAINT.search(script.error)
        or any(is_given_as_target(script, use) for use in script.destinations(node))
    ]
    if edit_options(script, strings, r" --?target(?==)", " -mtriple"):
        script.notes.append("Replaced the old target option `-target` with `-mtriple`.")
    text = " ".join(map(script.text, strings)) if (0, 10) <= script.release < (0, 20) else ""
    for keyword, (default, options) in _MOVED.items():
        found = dict(re.findall(rf" --?({'|'.join([keyword, *options])})(?:=([\w+]+))?", text))
        if not found:
            continue
        edit_options(script, strings, rf" --?({'|'.join(found)})\b", None)
        script.notes += [f"Took the old option `-{option}` out of the target." for option in found]
        kind = found.pop(keyword, default)
        kind = {"c": "crt", "c++": "cpp"}.get(kind, kind)
        flags = {"": True, "1": True, "0": False}
        settings = ", ".join(
            f'"{key}": {flags.get(value, value)!r}' for key, value in found.items()
        )
        for build in script.unguarded_calls(*GRAPH_BUILD):
            if not argument(build, keyword):
                maker = script.spell(f"tvm.relay.backend.{keyword.title()}")
                script.set_argument(build, keyword, None, f'{maker}("{kind}", {{{settings}}})')
                script.notes.append(f"Gave `relay.build` the `{keyword}` that the target chose.")


def target_dicts(script: Upgrade) -> None:
    """Writes ``Target({...})`` for a target string with options, if only TVM reads the string."""
    for node in () if COMPLAINT.search(script.keep) else target_strings(script):
        uses = script.destinations(node)
        written = _as_dict(script.code(node))
        if not written or not all(is_given_as_target(script, use) for use in uses):
            reason = "TVM no longer reads options in a string. Give it `Target({...})` instead."
            script.leave(node, " ".join(script.text(node).split()), reason, _CASE)
        elif script.may_change(node, script.text(node), '{"kind": ...}'):
            script.replace(node, written)
            # `relax.build` crashes on a bare dict.
            call = script.parents[script.parents[node]]
            if not (isinstance(call, cst.Call) and script.is_call(call, *TARGET)):
                script.replace(node, f"{script.spell(TARGET[0], _near(script, node))}({written})")
            script.notes.append(f"Wrote the target {script.text(node)} as `Target({{...}})`.")


def _near(script: Upgrade, node: cst.CSTNode) -> cst.CSTNode:
    """The last TVM name that is used before the node. Its import has certainly run by then."""
    names = (name for name, _ in reversed(script.references))
    earlier = (n for n in names if script.span(n) < script.span(node) and script.encloses(n, node))
    return next(earlier, node)


def _as_dict(literal: str) -> str:
    """The target as a dict; empty if an option is unknown, or an f-string could add options."""
    kind, space, options = literal.lstrip("f").strip("\"' ").partition(" ")
    if _OPTION.sub("", space + options) or ("{" in options and not literal.startswith("f")):
        return ""
    values = {key: _value(key, value) for key, value in _OPTION.findall(space + options)}
    fields = "".join(f', "{key}": {value}' for key, value in values.items())
    return f'{{"kind": "{kind}"{fields}}}' if all(values.values()) else ""


def _value(key: str, value: str) -> str:
    text = f'f"{value}"' if "{" in value else f'"{value}"'
    if _FLAGS.fullmatch(key):
        return {"": "True", "1": "True", "0": "False"}.get(value, "")
    if value and _NUMBERS.fullmatch(key):
        return str(int(value)) if value.isdecimal() else f"int({text})"
    if value and _LISTS.fullmatch(key):
        return f'{text}.split(",")' if "{" in value else "[" + text.replace(",", '", "') + "]"
    return text if value and _TEXTS.fullmatch(key) else ""


def target_devices(script: Upgrade) -> None:
    """Calls ``tvm.device_from_target`` where ``tvm.device`` is given a target, such as ``llvm``."""
    for call in script.unguarded_calls("tvm.device", "tvm.runtime.device", "tvm.context"):
        if not call.args or call.args[0].keyword or call.func in script.left:
            continue
        if _is_target(script, given := call.args[0].value) and not any(
            a.keyword for a in call.args
        ):
            script.replace(call.func, script.spell("tvm.device_from_target", call.func))
        elif re.search("(?i)target|tgt", script.text(given)) and not script.string(given):
            script.leave(call, "tvm.device", "If this is a target, call `tvm.device_from_target`.")


def _is_target(script: Upgrade, node: cst.BaseExpression) -> bool:
    if isinstance(node, cst.Call) and called(node) == "str" and node.args:
        node = node.args[0].value
    if isinstance(node, cst.Attribute) and script.text(node).endswith(".kind.name"):
        node = root_of(node) or node
    texts = [script.string(value) for value in script.values(node)]
    if all(map(_STARTS_WITH_KIND.match, texts)):
        return any(map(_NO_DEVICE.match, texts))
    return kind_of(script, node) == "target"

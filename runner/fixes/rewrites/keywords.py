"""Rewrites of one argument of a call that the case names."""

import libcst as cst

from runner.editing.rules import Parameter
from runner.editing.script import Script
from runner.editing.tree import argument, called
from runner.fixes.registry import CALL, WORD, rule

# Where the arguments that cases set stand when they are given by position.
_POSITIONS = {
    ("connect", "session_timeout"): 3,
    ("request", "session_timeout"): 2,
    ("LocalRunner", "timeout"): 0,
    ("LocalBuilder", "timeout"): 0,
    ("XGBTuner", "feature_type"): 2,
    ("build", "target_host"): 2,
}
_SCALAR = r"""(-?\d+(\.\d+)?|True|False|None|"[\w .,=+:/-]*"|'[\w .,=+:/-]*')"""
_LITERAL = Parameter(rf"{_SCALAR}|\[({_SCALAR}(, ?{_SCALAR})*)?\]", "a plain Python literal")


@rule(params={"call": CALL, "keyword": WORD})
def drop_keyword(script: Script, call: str, keyword: str) -> None:
    """Removes a keyword argument from a call."""
    for found in _named_calls(script, call):
        if arg := argument(found, keyword):
            script.remove_item(arg, found.args)


@rule(params={"old": WORD, "new": WORD, "call": CALL.optional()})
def rename_keyword(script: Script, old: str, new: str, call: str = "") -> None:
    """Renames a keyword argument."""
    for found in _named_calls(script, call):
        if (arg := argument(found, old)) and arg.keyword and not argument(found, new):
            script.replace(arg.keyword, new)


@rule(params={"call": CALL, "keyword": WORD, "value": _LITERAL})
def set_keyword(script: Script, call: str, keyword: str, value: str) -> None:
    """Sets an argument of a call."""
    for found in _named_calls(script, call):
        script.set_argument(found, keyword, _POSITIONS.get((called(found), keyword)), value)


def _named_calls(script: Script, wanted: str) -> list[cst.Call]:
    """TVM's functions and any object's methods; never the user's own functions or a library's."""
    *owners, leaf = wanted.split(".")
    found = []
    for call in script.find(cst.Call):
        name = script.name(call.func).split(".")
        if name[0] == "tvm":
            fits = leaf in ("", name[-1]) and set(owners) <= set(name)
        else:
            is_method = name == [""] and isinstance(call.func, cst.Attribute)
            fits = is_method and leaf in ("", called(call)) and called(call) not in script.functions
        if fits:
            found.append(call)
    return found

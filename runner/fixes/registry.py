"""The rewrites that a case can name. Each registers itself when its file is imported."""

import importlib
import pkgutil
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from typing import TypeVar

from runner.editing.results import BadRewrite
from runner.editing.rules import Parameter, Rule

_WORD = r"[A-Za-z_]\w*"
WORD = Parameter(_WORD, "a Python name")
CALL = Parameter(rf"{_WORD}(\.{_WORD})*", "a function's name, such as rpc.connect")
COUNT = Parameter(r"[1-9]\d{0,5}", "a positive number", required=False)
# Case files hold these names for `update_apis` too, each with its releases.
OTHER_NAMES = {"apply_ports": ">=0.24", "target_to_dict": ""}

_REGISTERED: dict[str, Rule] = {}
_Function = TypeVar("_Function", bound=Callable[..., None])


def rule(
    params: Mapping[str, Parameter] | None = None, releases: str = ""
) -> Callable[[_Function], _Function]:
    def register(apply: _Function) -> _Function:
        _REGISTERED[apply.__name__] = Rule(apply, releases, params or {})
        return apply

    return register


@cache
def rewrites() -> dict[str, Rule]:
    """Every rewrite, by name. This imports libcst."""
    package = importlib.import_module("runner.fixes.rewrites")
    for module in pkgutil.iter_modules(package.__path__):
        importlib.import_module(f"{package.__name__}.{module.name}")
    for name, releases in OTHER_NAMES.items():
        _REGISTERED[name] = replace(_REGISTERED["update_apis"], releases=releases)
    return dict(sorted(_REGISTERED.items()))


def check(name: str, params: Mapping[str, str]) -> None:
    """Raise BadRewrite unless the rewrite exists and takes these parameters."""
    if name not in rewrites():
        raise BadRewrite(f"no rewrite is named {name!r}; choose from {', '.join(rewrites())}")
    known = rewrites()[name].params
    if unknown := sorted(params.keys() - known.keys()):
        raise BadRewrite(f"{name} has no parameter {unknown[0]!r}")
    for key, parameter in known.items():
        if key not in params:
            if parameter.required:
                raise BadRewrite(f"{name} needs {key!r}: {parameter.expected}")
        elif len(params[key]) > 200 or not re.fullmatch(parameter.pattern, params[key], re.ASCII):
            raise BadRewrite(f"{name}: {key!r} must be {parameter.expected}")

"""Applies a named rewrite to a snippet."""

import re
from collections.abc import Mapping

import libcst as cst

from matcher.releases import in_range
from runner.editing.lexing import code_only, syntax_error
from runner.editing.releases import release_for, runtime_hint
from runner.editing.results import Rewritten
from runner.fixes.registry import check, rewrites
from runner.upgrade.context import Upgrade


def rewrite(
    source: str, name: str, params: Mapping[str, str], error: str, runtime: str | None
) -> Rewritten | None:
    check(name, params)
    rule = rewrites()[name]
    if in_range(runtime, rule.releases) is False:
        return None
    # Without a runtime's name, its folder in the traceback is the next best sign.
    folder = re.search(r"\b(?:relay|relax)-(\d+\.\d+)/", error)
    release = release_for(runtime or (folder and folder[1]), runtime_hint(code_only(source)))
    try:
        script = Upgrade(source, release, error)
    except cst.ParserSyntaxError:
        return None
    rule.apply(script, **params)
    result = script.result()
    if result == source or syntax_error(result):
        return None
    return Rewritten(result, tuple(dict.fromkeys(script.replacements)))

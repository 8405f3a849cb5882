"""Brings code up to a later release of TVM, for `port`, a run and a case's fix alike.

The code is parsed once, and never run.
"""

import libcst as cst

from matcher.diffs import carry_over, with_plain_line_ends
from matcher.releases import MajorMinor, in_range, parse_release
from matcher.source.names.successors import OLDEST_TARGET, known_releases
from runner.editing.lexing import syntax_error
from runner.editing.results import ManualEdit, NotPortable, Ported
from runner.editing.rules import Rule
from runner.upgrade.context import Upgrade
from runner.upgrade.rules import calls, members, moved_names, prim_funcs, targets, tir_strings

# Rules that edit small parts come before those that edit the code around them.
RULES = (
    Rule(moved_names.moved_names),
    Rule(members.changed_members),
    Rule(calls.changed_arguments),
    Rule(tir_strings.tir_strings, ">=0.24"),
    Rule(targets.target_options, ">=0.7"),
    Rule(targets.target_dicts, ">=0.24"),
    Rule(calls.removed_helpers, ">=0.24"),
    Rule(members.buffer_maps, ">=0.27"),
    Rule(prim_funcs.buffer_views, ">=0.24"),
    Rule(members.numpy_dtypes, ">=0.26"),
    Rule(targets.target_devices, ">=0.26"),
    Rule(calls.well_formed, ">=0.25"),
    Rule(prim_funcs.allocations, ">=0.24"),
    Rule(prim_funcs.let_bindings, ">=0.25"),
    Rule(prim_funcs.schedulable_functions, ">=0.25"),
)


def release_to_port_to(version: str) -> MajorMinor:
    """The target release for a version. Raises NotPortable if the table of names lacks it."""
    asked = parse_release(version)
    if asked is None or asked.release[:2] not in known_releases() or asked.release < OLDEST_TARGET:
        major, minor = max(known_releases())
        raise NotPortable(f"Give a release from 0.7 to {major}.{minor} to port to.")
    return asked.major, asked.minor


def port(source: str, to: str) -> Ported:
    """One file's text for a release such as ``0.27``. Raises NotPortable."""
    return upgrade(source, release_to_port_to(to))


def upgrade(source: str, release: MajorMinor, keep: str = "") -> Ported:
    """Port the source, but keep the APIs that the error message ``keep`` names.

    Raises NotPortable.
    """
    plain = with_plain_line_ends(source)
    if error := syntax_error(plain):
        raise NotPortable(f"Line {error.lineno or 1} is not valid Python ({error.msg}).")
    try:
        script = Upgrade(plain, release, is_whole=True, keep=keep)
        apply_rules(script)
    except (cst.ParserSyntaxError, RecursionError):
        raise NotPortable("Its syntax is too new or too deeply nested to read.") from None
    result = script.result()
    if result != plain and (_has_drifted(script) or syntax_error(result)):
        raise NotPortable("Porting would break its syntax. That is our fault; please report it.")
    lines = script.lines_in_result(list(script.left))
    left = {ManualEdit(line, *rest) for line, rest in zip(lines, script.left.values(), strict=True)}
    return Ported(
        result if plain == source else carry_over(plain, result, source) or source,
        tuple(dict.fromkeys(script.notes)),
        tuple(sorted(left, key=lambda each: (each.line, each.name))),
    )


def apply_rules(script: Upgrade) -> None:
    version = ".".join(map(str, script.release))
    for rule in RULES:
        if in_range(version, rule.releases) is not False:
            edits, notes = script.edit_count, len(script.notes)
            rule.apply(script)
            if script.edit_count > edits and len(script.notes) == notes:
                script.notes.append(rule.summary)


def _has_drifted(script: Upgrade) -> bool:
    """Whether libcst's positions are wrong.

    They come from its own printed form, which can differ from a source with unusual spacing.
    """
    return any(script.text(n) != n.value for n in script.find(cst.Name) if not n.lpar)

"""Decide whether another TVM call does the work of the one that failed (docs/runs.md)."""

import ast

from runner.reproduce.changes import Changes, assigned_by
from runner.reproduce.lineage import (
    Lineage,
    imported_by,
    lines_of,
    names_in,
    operations_in,
    operators_in,
)

BUILDS = {"build", "compile", "evaluate"}


def is_replaced(changes: Changes) -> bool:
    """Whether new code takes the failed statement's inputs, and gives what it was to give."""
    if imported := dict(imported_by(changes.failed)):
        return _does_without(changes, set(imported))
    if BUILDS & operations_in(changes.failed):
        return _builds_the_same(changes)
    return _gives_the_value(changes) if assigned_by(changes.failed) else _has_the_effect(changes)


def _does_without(changes: Changes, imported: set[str]) -> bool:
    """An import may go if each statement that used it now uses something else, and runs."""
    reads = (name for name in names_in(changes.old.tree) if name.id in imported)
    users = {changes.old.statement_at(name.lineno) for name in reads}
    is_edited = users <= set(changes.edited.values())
    return bool(users) and is_edited and all(map(changes.runs_as_edited, users))


def _builds_the_same(changes: Changes) -> bool:
    """A build is replaced by another build of the same program."""
    program = _computed_inputs(changes)
    return any(
        BUILDS & _returned_calls(changes, new) and program & _inputs_through_edits(changes, new)
        for new in changes.successors(changes.failed)
    )


def _gives_the_value(changes: Changes) -> bool:
    """An assignment is replaced if its variable is made anew from its inputs, and then used."""
    failed = changes.failed
    inputs, computed = changes.old.inputs(failed), _computed_inputs(changes)
    needs_tvm = any(map(changes.old.is_computed, names_in(failed)))
    # With no inputs to compare, only an assertion can show that the value is the right one.
    for new in _used_in_its_place(changes, only_checks=not inputs) & changes.successors(failed):
        work = _returned_calls(changes, new, only_tvm=needs_tvm) | operators_in(new)
        if assigned_by(failed) <= assigned_by(new) and work - operations_in(failed):
            taken = _inputs_through_edits(changes, new)
            if computed <= taken and (inputs & taken or not inputs):
                return True
    return False


def _has_the_effect(changes: Changes) -> bool:
    """A call such as ``module.set_input(name, data)`` gives no value, so an assertion must show it.

    A call with no argument to follow may do nothing that the assertion sees, as saving a file does.
    """
    inputs = changes.old.inputs(changes.failed)
    for new in _used_in_its_place(changes, only_checks=True) if len(inputs) > 1 else ():
        old = changes.edited.get(new)
        is_new = new in changes.added or old is changes.failed
        is_extended = old is not None and not inputs <= changes.old.inputs(old)
        takes_all = (is_new or is_extended) and inputs <= _inputs_through_edits(changes, new)
        if takes_all and _returned_calls(changes, new):
            return True
    return False


def _used_in_its_place(changes: Changes, only_checks: bool) -> set[ast.stmt]:
    """The edit's statements that feed the assertions and TVM calls that the failed one fed.

    An assertion counts if it held, and a TVM call if it returned.
    """
    lines = {check.line for check in changes.after.checks if check.held and not check.failed}
    if not only_checks:
        lines |= {site.first for site in changes.after.sites if site.is_tvm_call and site.returned}
    passed = {old: new for old, new in changes.became.items() if lines.intersection(lines_of(new))}
    passed.pop(changes.failed, None)
    was_needed = changes.failed in _sources(changes.old, *passed)
    return _sources(changes.new, *passed.values()) if was_needed else set()


def _computed_inputs(changes: Changes) -> set[str]:
    """The failed statement's inputs that TVM made, such as modules and tensor expressions."""
    old, inputs = changes.old, changes.old.inputs(changes.failed)
    return {n.id for n in names_in(changes.failed) if n.id in inputs and old.is_computed(n)}


def _inputs_through_edits(changes: Changes, statement: ast.stmt) -> set[str]:
    """What a statement of the edit reads, itself or through other new and edited statements."""
    steps = _sources(changes.new, statement) & (changes.added | changes.edited.keys())
    return {name for each in (statement, *steps) for name in changes.new.inputs(each)}


def _sources(script: Lineage, *statements: ast.stmt) -> set[ast.stmt]:
    names = (name for each in statements for name in names_in(each))
    return {each.place for each in script.sources(*names)}


def _returned_calls(changes: Changes, statement: ast.stmt, only_tvm: bool = True) -> set[str]:
    calls = (site for site in changes.sites(statement) if site.event == "call" and site.returned)
    return {site.written for site in calls if site.is_tvm_call or not only_tvm}

"""Rewrites of Python's operators on symbolic values, which are not known until a kernel runs."""

import libcst as cst

from matcher.source.names.renames import name_in
from runner.editing.flow import Expression
from runner.editing.script import Script
from runner.editing.tree import called, given
from runner.editing.tvm_calls import is_array
from runner.fixes.registry import rule

_SYMBOLS = ("tvm*.var", "tvm*.size_var", "tvm.tir*.Var", "tvm.te.*", "tvm.placeholder")


@rule()
def floor_division(script: Script) -> None:
    """Turns ``/`` on indices and extents into ``//``."""
    kernels = _kernel_functions(script)
    for node in script.find(cst.BinaryOperation):
        # Division of tensor elements or floats is not ambiguous.
        if not isinstance(node.operator, cst.Divide) or script.find(cst.Float, node):
            continue
        if _reads_element(script, node.left) or _reads_element(script, node.right):
            continue
        owners = (a.value for a in script.find(cst.Attribute, node) if a.attr.value == "shape")
        has_extent = any(not is_array(script, owner) for owner in owners)
        if has_extent or _is_symbolic(script, node, kernels, set()):
            script.replace(node.operator, "//")


def _reads_element(script: Script, node: Expression) -> bool:
    parts = (
        part for value in script.values(node) for part in script.find(cst.BaseExpression, value)
    )
    return any(
        called(part) in ("astype", "const")
        or (isinstance(part, cst.Subscript) and "shape" not in script.text(part.value))
        for part in parts
    )


@rule()
def symbolic_logic(script: Script) -> None:
    """Rewrites ``and``, ``or``, ``not``, ``if``, ``max`` and ``min`` on symbolic values for TE."""
    kernels = _kernel_functions(script)

    def symbolic(*nodes: Expression) -> bool:
        return any(_is_symbolic(script, node, kernels, set()) for node in nodes)

    def call(node: cst.CSTNode, function: str, *arguments: str) -> None:
        script.replace(node, f"{script.spell(f'tvm.te.{function}')}({', '.join(arguments)})")

    for node in script.find(cst.CSTNode):
        if _is_tvmscript(script, node):
            continue
        if isinstance(node, cst.BooleanOperation) and symbolic(node.left, node.right):
            if not _continues(script.parents[node], node):
                joiner = "all" if isinstance(node.operator, cst.And) else "any"
                call(node, joiner, *map(script.code, _terms(node)))
        elif isinstance(node, cst.Comparison) and node.comparisons[1:] and symbolic(node):
            sides = [node.left, *(part.comparator for part in node.comparisons)]
            pairs = (
                " ".join(
                    script.code(item).strip() for item in (left, part.operator, part.comparator)
                )
                for left, part in zip(sides, node.comparisons, strict=False)
            )
            call(node, "all", *pairs)
        elif isinstance(node, cst.UnaryOperation) and isinstance(node.operator, cst.Not):
            if symbolic(node.expression):
                negation = script.spell(name_in(script.release, "tvm.tir.Not"))
                script.replace(node, f"{negation}({script.code(node.expression)})")
        elif isinstance(node, cst.IfExp) and symbolic(node.test):
            call(node, "if_then_else", *map(script.code, (node.test, node.body, node.orelse)))
        elif isinstance(node, cst.Call) and script.text(node.func) in ("max", "min"):
            if len(node.args) > 1 and symbolic(*(arg.value for arg in node.args)):
                call(node, script.text(node.func), *(script.code(arg.value) for arg in node.args))
        elif isinstance(node, cst.FunctionDef):
            tests = (branch for branch in node.body.body if isinstance(branch, cst.If))
            if first := next((branch for branch in tests if symbolic(branch.test)), None):
                _select(script, list(node.body.body), first)


def _select(script: Script, body: list[cst.CSTNode], branch: cst.If) -> None:
    """Turn an ``if`` whose arms each return, or each assign one name, into one expression."""
    rest = body[body.index(branch) :]
    for statements in (rest[:1], rest):
        if found := _as_expression(script, statements):
            script.replace_lines(branch, f"{script.margin(branch)}{''.join(found)}\n")
            for statement in statements[1:]:
                script.replace_lines(script.statement(statement), "")
            return


def _as_expression(script: Script, statements: list[cst.CSTNode]) -> tuple[str, str] | None:
    """What is done with the value (``return `` or ``x = ``), and the value."""
    first = statements[0] if statements else None
    if isinstance(first, cst.SimpleStatementLine):
        first = first.body[0]
    if isinstance(first, cst.Return) and first.value:
        return "return ", script.code(first.value)
    if isinstance(first, cst.Assign) and len(statements) == 1:
        return f"{script.text(first.targets[0].target)} = ", script.code(first.value)
    if not isinstance(first, cst.If):
        return None
    orelse = first.orelse
    others = [*orelse.body.body] if isinstance(orelse, cst.Else) else [orelse] if orelse else []
    then = _as_expression(script, [*first.body.body])
    otherwise = _as_expression(script, [*others, *statements[1:]])
    if not then or not otherwise or then[0] != otherwise[0]:
        return None
    select = script.spell("tvm.te.if_then_else")
    return then[0], f"{select}({script.code(first.test)}, {then[1]}, {otherwise[1]})"


def _continues(outer: cst.CSTNode, inner: cst.CSTNode) -> bool:
    return (
        isinstance(outer, cst.BooleanOperation)
        and isinstance(inner, cst.BooleanOperation)
        and type(outer.operator) is type(inner.operator)
    )


def _terms(node: cst.BooleanOperation) -> list[Expression]:
    terms = []
    for side in (node.left, node.right):
        terms += (
            _terms(side)
            if isinstance(side, cst.BooleanOperation) and _continues(node, side)
            else [side]
        )
    return terms


def _is_tvmscript(script: Script, node: cst.CSTNode) -> bool:
    """Whether the node is in TVMScript, whose parser handles Python's logic itself."""
    functions = (up for up in (node, *script.ancestors(node)) if isinstance(up, cst.FunctionDef))
    return any("prim_func" in script.text(d) for up in functions for d in up.decorators)


def _kernel_functions(script: Script) -> set[cst.CSTNode]:
    """The functions whose parameters are loop variables."""
    bodies = [given(call, "fcompute", 1) for call in script.calls("tvm*.compute")]
    values = (value for body in bodies for value in script.values(body))
    return {script.functions.get(script.text(value), value) for value in values}


def _is_symbolic(
    script: Script, node: Expression, kernels: set[cst.CSTNode], seen: set[cst.CSTNode]
) -> bool:
    if isinstance(node, cst.Comparison) and isinstance(
        node.comparisons[0].operator, cst.Is | cst.IsNot | cst.In | cst.NotIn
    ):
        return False
    for name in script.variables(node):
        binding = script.binding(name)
        member = script.parents[name]
        asks_python = isinstance(member, cst.Attribute) and member.attr.value != "astype"
        if binding is None or name in seen or asks_python:
            continue
        seen.add(name)
        site = binding.site
        if isinstance(site, cst.Param) and not site.default and script.scopes(site)[0] in kernels:
            return True
        for value in script.values(name):
            if script.is_call(value, *_SYMBOLS) or called(value) == "for_range":
                return True
            if _is_symbolic(script, value, kernels, seen):
                return True
    return False

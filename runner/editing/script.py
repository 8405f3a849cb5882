"""A snippet under edit. Edits replace spans of its text, so all else stays byte for byte."""

import bisect
import itertools
import re
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

import libcst as cst

from matcher.releases import MajorMinor
from matcher.source.names.dotted import is_under
from runner.editing.flow import Flow
from runner.editing.names import import_line
from runner.editing.tree import Node, argument, root_of

# Modules that ``import tvm`` does not load in every release.
_LOADED_ON_DEMAND = re.compile(
    r"tvm\.(contrib\.debugger\.\w+|(contrib|support)\.\w+|script\.(tirx?|relax|ir)|relay\.testing"
    r"|runtime\.vm|(s_tir\.)?(dlight|meta_schedule)|relay|relax|topi|testing)(?=\.|$)"
    r"|importlib\.util|tvm_ffi\.access_path"
)
_BINDS_TIGHTLY = cst.Name | cst.Attribute | cst.Call | cst.Subscript | cst.List | cst.Dict


class Spelling(NamedTuple):
    """An import that new code may use. The fields are those of ``Imported``."""

    statement: cst.CSTNode | None
    path: str
    alias: str
    target: str


class Script(Flow):
    def __init__(
        self, source: str, release: MajorMinor, error: str = "", is_whole: bool = False
    ) -> None:
        super().__init__(source, is_whole)
        self.release = release
        """The TVM release that the result is for."""
        self.error = error
        self.replacements: list[str] = []
        self.spellings = [Spelling(i.statement, i.path, i.alias, i.target) for i in self.imports]
        self.edit_count = 0
        self._taken: set[str] = set()
        self._edits: list[tuple[int, int, str]] = []
        self._new_imports: list[str] = []

    def failing(self, nodes: list[Node]) -> list[Node]:
        """The given nodes that are on a line of the error's traceback."""
        numbers = {int(n) for n in re.findall(r'snippet\.py(?:", line |:)(\d{1,6})', self.error)}
        return [node for node in nodes if numbers.intersection(self.lines(self.statement(node)))]

    def code(self, node: cst.CSTNode) -> str:
        """A node's text, with the edits made so far."""
        return self._render(*self.span(node))

    def operand(self, node: cst.BaseExpression) -> str:
        """A node's text, in parentheses if needed before ``.name`` or ``[0]``."""
        bare = isinstance(node, _BINDS_TIGHTLY) or node.lpar
        return self.code(node) if bare else f"({self.code(node)})"

    def spell(self, name: str, at: cst.CSTNode | None = None, module: str = "") -> str:
        """How this script writes a full name. Adds an import if it has none that will do.

        ``at`` is the dotted name to be replaced. A new import goes beside the one that it uses.
        ``module`` is a submodule that has to be imported.
        """
        if name.startswith("builtins."):
            return name.removeprefix("builtins.")
        on_demand = _LOADED_ON_DEMAND.match(name)
        needed = module or (on_demand[0] if on_demand else name.partition(".")[0])
        root = root_of(at)
        beside = item.statement if root and (item := self.imported(root)) else None
        known = [s for s in self.spellings if s.statement is beside or self._serves(s, at)]
        loaded = any(is_under(each.path, needed) for each in known)
        usable = [
            each
            for each in known
            if is_under(name, each.target) and (loaded or is_under(each.target, needed))
        ]
        if not usable:
            alias = "np" if needed == "numpy" else needed.rpartition(".")[2]
            alias = alias if alias == "tvm" else self.fresh(alias)
            self._add_import(import_line(needed, alias), beside)
            usable = [Spelling(beside, needed, alias, needed)]
            self.spellings += usable
        best = max(usable, key=lambda s: (bool(root and s.alias == root.value), len(s.target)))
        return best.alias + name.removeprefix(best.target)

    def _serves(self, spelling: Spelling, at: cst.CSTNode | None) -> bool:
        if (site := spelling.statement) is None or at is None:
            return site is None or self.scopes(site) == [self.module]
        has_run = self._precedes(site, at) or self.scopes(site) != self.scopes(at)
        return has_run and self.encloses(site, at) and not self.visible(spelling.alias, at)

    def _add_import(self, line: str, beside: cst.CSTNode | None) -> None:
        if beside is None:
            self._new_imports.append(line)
            return
        end = self.line_start(self.lines(beside).stop)
        if (
            isinstance(self.parents[beside], cst.SimpleStatementLine)
            and self.source[end - 1] == "\n"
        ):
            self._splice(end, end, f"{self.margin(self.statement(beside))}{line}\n")
        else:
            end = self.span(beside)[1]
            self._splice(end, end, f"; {line}")

    def fresh(self, wanted: str) -> str:
        """A variable name that the script does not use yet."""
        if not self._taken:
            self._taken = {name.value for name in self.variables()}
            self._taken |= {*self.functions, *self.classes, *self._aliases}
        numbered = (f"{wanted}_{number}" for number in itertools.count(2))
        name = next(n for n in itertools.chain([wanted], numbered) if n not in self._taken)
        self._taken.add(name)
        return name

    def replace(self, node: cst.CSTNode, code: str) -> None:
        self._splice(*self.span(node), code)

    def wrap(self, node: cst.BaseExpression, function: str, *more: str) -> None:
        """Pass a node to the function with this full name."""
        self.replace(node, f"{self.spell(function)}({', '.join([self.code(node), *more])})")

    def set_argument(self, call: cst.Call, keyword: str, position: int | None, code: str) -> None:
        if existing := argument(call, keyword, position):
            self.replace(existing.value, code)
        elif not call.args:
            end = self.span(call)[1] - len(call.rpar) - 1
            self._splice(end, end, f"{keyword}={code}")
        else:
            last = call.args[-1]
            start, end = self.span(last)[0], self.span(last.value)[1]
            margin = self.source[self.line_start(self.lines(last)[0]) : start]
            one_a_line = margin.isspace() and len(call.args) > 1
            self._splice(end, end, f",{chr(10) + margin if one_a_line else ' '}{keyword}={code}")

    def remove_item(self, item: cst.CSTNode, items: Sequence[cst.CSTNode]) -> None:
        """Remove an argument and its comma."""
        index = items.index(item)
        start, end = self.span(item)
        if index + 1 < len(items):
            end = self.span(items[index + 1])[0]
        elif comma := re.match(r"\s*,", self.source[end:]):
            end += comma.end()
        elif comma := re.search(r", *$", self.source[max(start - 80, 0) : start]):
            start -= len(comma[0])
        self._splice(start, end, "")

    def insert_before(self, node: cst.CSTNode, code: str) -> None:
        """Put statements before the one that holds a node, and before the comment above it."""
        statement = self.statement(node)
        above = reversed(getattr(statement, "leading_lines", ()))
        comments = len(list(itertools.takewhile(lambda line: line.comment, above)))
        first = self.lines(statement)[0]
        start = self.line_start(first - comments)
        self._splice(start, start, textwrap.indent(f"{code}\n", self.margin(statement)))

    def replace_lines(self, statement: cst.BaseStatement, code: str) -> None:
        """Replace a statement's whole lines with text that brings its own indentation."""
        lines = self.lines(statement)
        self._splice(self.line_start(lines.start), self.line_start(lines.stop), code)

    def whole_lines(self, statement: cst.BaseStatement) -> str:
        lines = self.lines(statement)
        text = self._render(self.line_start(lines.start), self.line_start(lines.stop))
        return text if text.endswith("\n") else f"{text}\n"

    def remove(self, small: cst.CSTNode) -> None:
        """Remove a simple statement."""
        line = self.parents[small]
        alone = isinstance(line, cst.SimpleStatementLine) and len(line.body) == 1
        if alone and len(getattr(self.parents[line], "body", ())) > 1:
            self.replace_lines(self.statement(small), "")
        else:
            self.replace(small, "pass")

    def margin(self, statement: cst.BaseStatement) -> str:
        line = self.source[self.line_start(self.lines(statement)[0]) : self.span(statement)[1]]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def result(self) -> str:
        if self._new_imports:
            start = self._import_position()
            lines = "".join(f"{line}\n" for line in self._new_imports)
            bisect.insort_left(self._edits, (start, start, lines), key=_place)
            self._new_imports = []
        end = self.module.default_newline
        self._edits = [(a, b, re.sub(r"\r?\n", end, code)) for a, b, code in self._edits]
        return self._render(-1, len(self.source) + 1)

    def lines_in_result(self, nodes: list[cst.CSTNode]) -> list[int]:
        """The line on which each node starts in what ``result`` gave."""
        gains = ((b, new.count("\n") - self.source.count("\n", a, b)) for a, b, new in self._edits)
        shifts = [(end, gain) for end, gain in gains if gain]
        places = ((self.lines(node).start, self.span(node)[0]) for node in nodes)
        return [line + sum(gain for end, gain in shifts if end <= at) for line, at in places]

    def _import_position(self) -> int:
        """Where an import goes: after the first group of imports, or else after the docstring."""
        body: list[cst.BaseStatement] = list(self.module.body)
        importing = {self.statement(item.statement) for item in self.imports}
        uses_tvm = (self.statement(i.statement) for i in self.imports if is_under(i.path, "tvm"))
        index = next((body.index(line) for line in uses_tvm if line in body), None)
        if index is None:
            index = int(self.module.get_docstring() is not None)
        while index + 1 < len(body) and body[index] in importing:
            index += 1
        if index and body[index - 1] in importing:
            return self.line_start(self.lines(body[index - 1]).stop)
        return self.line_start(self.lines(body[index])[0])

    def _splice(self, start: int, end: int, code: str) -> None:
        near = self._near(start, end)
        self._edits[near] = [edit for edit in self._edits[near] if not _inside(edit, start, end)]
        bisect.insort(self._edits, (start, end, code), key=_place)
        self.edit_count += 1

    def _near(self, start: int, end: int) -> slice:
        """The edits that begin in a span. They are kept in order."""
        first = bisect.bisect_left(self._edits, (start, start), key=_place)
        return slice(first, bisect.bisect_left(self._edits, (end + 1, end + 1), key=_place))

    def _render(self, start: int, end: int) -> str:
        pieces, position = [], max(start, 0)
        near = self._edits[self._near(start, end)]
        for edit_start, edit_end, code in (edit for edit in near if _inside(edit, start, end)):
            # An edit within text that an earlier one has replaced has nothing left to change.
            if edit_end >= position and (edit_start >= position or not code):
                pieces += [self.source[position:edit_start], code]
                position = edit_end
        return "".join([*pieces, self.source[position:end]])


def _place(edit: tuple[int, int, str]) -> tuple[int, int]:
    return edit[:2]


def _inside(edit: tuple[int, int, str], start: int, end: int) -> bool:
    """Whether an edit is inside a span. An insertion at the span's edge is outside it."""
    return start < edit[0] < end if edit[0] == edit[1] else start <= edit[0] and edit[1] <= end

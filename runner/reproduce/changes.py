"""Pair a snippet's statements with those of its edit, and say what ran in each one's place."""

import ast
from difflib import SequenceMatcher
from itertools import product

from runner.reproduce.lineage import Lineage, lines_of, names_in, operations_in
from runner.sandbox.execution import CallSite, Execution

_LEAST_SIMILARITY = 0.5
_MOST_COMPARED = 50


class Changes:
    def __init__(self, before: Execution, after: Execution, failed_line: int) -> None:
        """Raises SyntaxError, RecursionError or MemoryError if a source cannot be read."""
        self.before, self.after = before, after
        self.old, self.new = Lineage(before.source), Lineage(after.source)
        self.failed = self.old.statement_at(failed_line)
        self.became: dict[ast.stmt, ast.stmt] = {}
        """What each statement of the snippet became. One that was removed has no entry."""
        self._texts = {each: _text(each) for each in self.old.statements + self.new.statements}
        self._pair_equal()
        self._pair_similar()
        self.added = set(self.new.statements) - set(self.became.values())
        self.edited = {
            new: old for old, new in self.became.items() if self._texts[old] != self._texts[new]
        }
        """Each statement of the edit that differs from the snippet's, with the snippet's."""

    def successors(self, statement: ast.stmt) -> set[ast.stmt]:
        """What may do a statement's work: what it became, and the statements that are new."""
        return self.added | ({self.became[statement]} if statement in self.became else set())

    def sites(self, *statements: ast.stmt) -> list[CallSite]:
        """What ran in these statements of the edit."""
        lines = {line for each in statements for line in lines_of(each)}
        return [site for site in self.after.sites if site.first in lines]

    def sites_for(self, statement: ast.stmt) -> list[CallSite]:
        """What ran in a statement's place, also if it was moved into a user of its result."""
        found, assigned = self.sites(*self.successors(statement)), assigned_by(statement)
        for new, old in self.edited.items():
            if old is not statement and assigned & {name.id for name in names_in(old)}:
                known = operations_in(old)
                found += [site for site in self.sites(new) if site.written not in known]
        return found

    def runs_as_edited(self, statement: ast.stmt) -> bool:
        """Whether what a statement became ran. If the statement made a call, that must too."""
        has_call = any(isinstance(node, ast.Call) for node in ast.walk(statement))
        ran = self.sites(self.became[statement]) if statement in self.became else []
        return any(site.returned and (site.event == "call" or not has_call) for site in ran)

    def _pair_equal(self) -> None:
        old, new = self.old.statements, self.new.statements
        was, now = ([self._texts[each] for each in side] for side in (old, new))
        for start, new_start, size in SequenceMatcher(None, was, now).get_matching_blocks():
            self.became.update(zip(old[start : start + size], new[new_start:], strict=False))

    def _pair_similar(self) -> None:
        """Pair the most similar first, so that one edited statement never stands for two."""
        old = self._nearest(set(self.old.statements) - self.became.keys())
        new = self._nearest(set(self.new.statements) - set(self.became.values()))
        similarity = {
            (one, other): SequenceMatcher(None, self._start(one), self._start(other)).ratio()
            for one, other in product(old, new)
        }
        for one, other in sorted(similarity, key=similarity.__getitem__, reverse=True):
            if one in old and other in new and similarity[one, other] >= _LEAST_SIMILARITY:
                self.became[one] = other
                old.remove(one)
                new.remove(other)

    def _start(self, statement: ast.stmt) -> str:
        return self._texts[statement][:150]  # The time to compare grows with the square of this.

    def _nearest(self, statements: set[ast.stmt]) -> list[ast.stmt]:
        def distance(each: ast.stmt) -> tuple[int, int, int]:
            return abs(each.lineno - self.failed.lineno), each.lineno, each.col_offset

        return sorted(statements, key=distance)[:_MOST_COMPARED]


def assigned_by(statement: ast.stmt) -> set[str]:
    """The variables that an assignment sets."""
    is_assignment = isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign)
    names = names_in(statement) if is_assignment else ()
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def _text(statement: ast.stmt) -> str:
    """The statement without its comments, its layout and its body."""
    return ast.unparse(statement).partition(":\n")[0]

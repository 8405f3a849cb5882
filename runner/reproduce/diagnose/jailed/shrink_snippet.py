"""Remove statements from a snippet for as long as it fails in the same way."""

from __future__ import annotations

import ast
import re
import runpy
import time
import traceback
from pathlib import Path

import numpy as np

from .forking import Tell, attempt, error_summary, report, shrink

_CANDIDATE = Path("tvmkb_candidate.py")


def main(path: str, seconds: float) -> None:
    started = time.monotonic()
    source, deadline = Path(path).read_text(), started + seconds
    if (wanted := _failure(source, deadline)) is None:
        return
    patience = 2 + 3 * (time.monotonic() - started)  # Without its step, a loop may never end.
    lines = source.splitlines(keepends=True)
    statements = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.stmt)]
    spans = sorted({_lines_of(node) for node in statements}, key=lambda span: span.start)

    def text_of(kept: list[range]) -> str:
        gone = {number for span in set(spans) - set(kept) for number in span}
        return "".join(line for number, line in enumerate(lines, 1) if number not in gone)

    results: dict[str, bool] = {}

    def fails(kept: list[range]) -> bool:
        if (text := text_of(kept)) not in results:
            limit = min(deadline, time.monotonic() + patience)
            results[text] = _parses(text) and _failure(text, limit) == wanted
        return results[text]

    report(source=re.sub(r"\n{3,}", "\n\n\n", text_of(shrink(spans, fails, deadline))).lstrip("\n"))


def _lines_of(node: ast.stmt) -> range:
    first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
    return range(first, (node.end_lineno or node.lineno) + 1)


def _parses(text: str) -> bool:
    try:
        ast.parse(text)
    except SyntaxError:
        return False
    return True


def _failure(text: str, deadline: float) -> object:
    """A key that identifies the snippet's failure; None if the snippet passes."""
    _CANDIDATE.write_text(text)

    def work(tell: Tell) -> None:
        np.random.seed(0)
        try:
            runpy.run_path(str(_CANDIDATE), run_name="__main__")
        except AssertionError as error:
            # Keep the numbers: a result that was never computed also fails the assertion, but with
            # other numbers.
            tell((_failing_line(error), str(error)))
        except Exception as error:
            tell((_failing_line(error), re.sub(r"0x\w+|\d+", "", error_summary(error))))

    ending = attempt(work, deadline)
    return ending.signal or ending.told


def _failing_line(error: Exception) -> str | None:
    frames = traceback.extract_tb(error.__traceback__)
    return next((f.line for f in reversed(frames) if f.filename.endswith(_CANDIDATE.name)), None)

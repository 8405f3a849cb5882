"""Repairs of indentation."""

import re
import textwrap
from itertools import pairwise

from runner.editing.lexing import Statement, has_lost_indentation, statements
from runner.snippets.paste import noted


@noted("Replaced tabs with spaces.")
def tabs(text: str) -> str:
    """Replaces tabs where they are mixed with spaces."""
    if not re.search(r"(?m)^ ", text):
        return text
    # Editors that mix the two show a tab as four columns, or as eight if the spaces need it.
    narrow = _expand(text, 4)
    return _expand(text, 8) if has_lost_indentation(narrow) else narrow


def _expand(text: str, width: int) -> str:
    return re.sub(r"(?m)^[ \t]+", lambda found: found[0].expandtabs(width), text)


@noted("Removed the indentation that all lines shared.")
def margin(text: str) -> str:
    """Removes the indentation that all lines share."""
    return textwrap.dedent(text) if re.match(r"\n*[ \t]", text) else text


@noted("Lined up unevenly indented lines.")
def stray_indentation(text: str) -> str:
    """Lines up statements that are indented although no block has been opened."""
    levels: list[tuple[int, int]] = []  # Each open block's indentation: as pasted, and as fixed.
    opened = False
    fixed = []
    for statement in statements(text):
        indent = statement.indent
        if not statement.code:
            fixed.append(statement.text)
            continue
        if opened and indent > levels[-1][0]:
            levels.append((indent, levels[-1][1] + indent - levels[-1][0]))
        else:
            # A line between two levels belongs to the nearer.
            while len(levels) > 1 and 2 * indent <= levels[-1][0] + levels[-2][0]:
                levels.pop()
            levels[-1:] = [(indent, levels[-1][1] if levels else 0)]
        fixed.append(statement.shifted(levels[-1][1] - indent))
        opened = statement.code.endswith(":")
    return "".join(fixed)


@noted("Indented the one statement under a block that had lost its indentation.")
def flattened_blocks(text: str) -> str:
    """Indents a block that has lost its indentation, if it is the last statement or a build under a
    ``with``.
    """
    found = statements(text)
    code = [index for index, statement in enumerate(found) if statement.code]
    for here, below in pairwise(code):
        opener, body = found[here], found[below]
        if not opener.code.endswith(":") or body.indent > opener.indent:
            continue
        builds = re.search(r"\b(build|compile)\(", body.code)
        around_build = opener.code.startswith("with ") and (builds or body.code.startswith("with "))
        if below != code[-1] and not around_build:
            return text
        found[below] = Statement(body.shifted(opener.indent + 4 - body.indent))
    return "".join(statement.text for statement in found)

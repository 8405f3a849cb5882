"""The repair of Python 2."""

import re

from runner.editing.lexing import STRING_OR_COMMENT, Statement, statements
from runner.snippets.paste import noted

_OLD_PRINT = re.compile(
    r"(\s*+(?:(?:if|for|else)\b.*: *)?print) +(?![(=])"
    rf"((?:(?!#)(?:{STRING_OR_COMMENT})|[^#])*+)(.*)",
    re.DOTALL,
)


@noted("Rewrote Python 2 statements, such as `print`.")
def python2(text: str) -> str:
    """Rewrites Python 2's ``print`` and ``except X, e``."""
    return as_python3(text)


def as_python3(text: str) -> str:
    return "".join(_python3(statement) for statement in statements(text))


def _python3(statement: Statement) -> str:
    if statement.code.startswith("except"):
        return re.sub(r"(except (?:[\w.]+|\(.*\))), ?(\w+):", r"\1 as \2:", statement.text)
    if not (found := _OLD_PRINT.fullmatch(statement.text)):
        return statement.text
    printed = found[2].rstrip()
    arguments = re.sub(r"(?s)^>> *([\w.]+), *(.*)", r"\2, file=\1", printed.rstrip(","))
    ending = ', end=" "' if printed.endswith(",") else ""
    return f"{found[1]}({arguments}{ending}){found[2][len(printed) :]}{found[3]}"

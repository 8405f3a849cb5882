"""A tolerant lexer for text that may not be valid Python yet, where a real tokenizer fails."""

import ast
import re
import textwrap
from dataclasses import dataclass
from itertools import pairwise, takewhile

STRING_OR_COMMENT = (
    r'"""(?:\\.|[^\\])*?"""' r"|'''(?:\\.|[^\\])*?'''"
    r'|"(?:\\.|[^"\\\n])*"' r"|'(?:\\.|[^'\\\n])*'"
    r"|#[^\n]*"
)  # fmt: skip
CODE_LINE = re.compile(r"^\s*(>>> |import |from \S+ import |def |fn ?\(|@|[\w, ]+=|[\w.]+\()", re.M)
LOG_LINE = re.compile(
    r'\s*(Traceback \(most recent|File ".*", line \d|\[bt\] |\[\d\d:\d\d:\d\d\] |Stack trace'
    r"|(\w+\.)*\w*(Error|Exception): )"
)
_OPAQUE = re.compile(STRING_OR_COMMENT, re.DOTALL)
_TOKEN = re.compile(rf"{STRING_OR_COMMENT}|\\\n|[][(){{}}\n]", re.DOTALL)


@dataclass(frozen=True)
class Statement:
    """A logical line, with its line ending."""

    text: str

    @property
    def indent(self) -> int:
        return len(self.text) - len(self.text.lstrip(" "))

    @property
    def code(self) -> str:
        return code_only(self.text).strip()

    def shifted(self, by: int) -> str:
        """Its text, with ``by`` more spaces before each line."""
        if by >= 0:
            return textwrap.indent(self.text, " " * by)
        return re.sub(rf"(?m)^ {{1,{-by}}}", "", self.text)


def code_only(text: str) -> str:
    """The text without its comments, and with its strings emptied."""
    return _OPAQUE.sub(lambda found: "" if found[0].startswith("#") else '""', text)


def statement_at(text: str, start: int) -> str:
    """The logical line that starts here: it runs on while a bracket or a string is open."""
    depth = 0
    for token in _TOKEN.finditer(text, start):
        if token[0] in "([{":
            depth += 1
        elif token[0] in ")]}":
            depth -= 1
        elif token[0] == "\n" and depth <= 0:
            return text[start : token.end()]
    return text[start:]


def statements(text: str) -> list[Statement]:
    found, position = [], 0
    while position < len(text):
        found.append(Statement(statement_at(text, position)))
        position += len(found[-1].text)
    return found


def syntax_error(source: str) -> SyntaxError | None:
    try:
        ast.parse(source)
    except SyntaxError as error:
        return error
    except ValueError as error:  # A NUL, or half of a surrogate pair.
        return SyntaxError(str(error))
    return None


def has_lost_indentation(text: str) -> bool:
    code = [statement for statement in statements(text.expandtabs()) if statement.code]
    pairs = pairwise(code)
    return any(
        re.fullmatch(r"(def|class|with|for|if|while|try)\b.*:", one.code, re.DOTALL)
        and two.indent <= one.indent
        for one, two in pairs
    )


def header_lines(tree: ast.Module, lines: list[str]) -> int:
    """How many lines stay first: a shebang, a coding line, a docstring, ``__future__`` imports."""
    count = len(list(takewhile(re.compile(r"#!|#.*coding[:=]").match, lines[:2])))
    for index, node in enumerate(tree.body[:-1]):
        is_docstring = index == 0 and ast.get_docstring(tree) is not None
        if is_docstring or (isinstance(node, ast.ImportFrom) and node.module == "__future__"):
            count = node.end_lineno or count
    return min(count, len(lines) - 1)

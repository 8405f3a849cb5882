"""Repairs of notebooks: their files, their magics and their exports."""

import ast
import re
import textwrap

from matcher.text.notebooks import read_notebook
from matcher.text.pasted import plain_line_ends
from runner.editing.lexing import Statement, code_only, statements, syntax_error
from runner.snippets.ipython import cell_as_python, lines_as_python
from runner.snippets.paste import Paste, noted

_AS_TYPED = {
    ("run_line_magic", 2): "%{} {}",
    ("run_cell_magic", 3): "%%{} {}\n{}",
    ("magic", 1): "%{}",
    ("system", 1): "!{}",
    ("system_raw", 1): "!{}",
    ("getoutput", 1): "!{}",
}
_CALL = re.compile(r"([\w., ]+= *)?get_ipython\(\)\.")


def notebook(paste: Paste) -> None:
    """Joins the code cells of an ``.ipynb`` file."""
    if (cells := read_notebook(paste.text)) is None:
        return
    sources = [plain_line_ends(cell.source).rstrip() + "\n" for cell in cells]
    # IPython accepts a cell whose lines are all indented.
    python = [cell_as_python(textwrap.dedent(source)) for source in sources if source.strip()]
    paste.edit("\n".join(python), "Joined the notebook's code cells, without their magics.")


@noted("Took out shell commands and notebook magics, and kept the Python that they ran.")
def magics(text: str) -> str:
    """Keeps the statement of ``%time`` and its like, turns ``%env`` into Python, and comments out
    other magics and shell commands.
    """
    return lines_as_python(text)


def notebook_export(paste: Paste) -> None:
    """Replaces the ``get_ipython()`` calls of an exported notebook, as if they were still
    magics.
    """
    if "get_ipython" not in paste.text or "def get_ipython" in paste.text:
        return
    text = "".join(map(_as_python, statements(paste.text)))
    unimported = re.sub(r"(?m)^from IPython import get_ipython\s*\n", "", text)
    if "get_ipython" not in code_only(unimported):
        text = unimported
    if not syntax_error(text):
        paste.edit(text, "Took out the `get_ipython()` calls, and kept the Python that they ran.")


def _as_python(statement: Statement) -> str:
    start = _CALL.match(statement.code)
    if not start or syntax_error(statement.text.strip()):
        return statement.text
    call = getattr(ast.parse(statement.text.strip()).body[0], "value", None)
    if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Attribute):
        return statement.text
    texts = [str(arg.value) for arg in call.args if isinstance(arg, ast.Constant)]
    if not (form := _AS_TYPED.get((call.func.attr, len(texts)))):
        return statement.text
    python = cell_as_python(f"{start[1] or ''}{form.format(*texts).rstrip()}\n")
    if statement.indent and not code_only(python).strip():
        python = f"pass  {python}"
    return Statement(python).shifted(statement.indent)

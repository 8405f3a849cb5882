"""The repair of code that has sentences or logs around it."""

import ast
import keyword
import re

from runner.editing.lexing import LOG_LINE, code_only, statement_at, syntax_error
from runner.snippets.paste import noted
from runner.snippets.python2 import as_python3

_STARTS_AS_CODE = re.compile(
    r"\s*(#|@|(import|def|class|assert|return|raise|print)\b|from \S+ import\b"
    r"|[\w.]+(, ?[\w.]+)* *[-+*/]?=|[\w.]+[(\[]|(with|for|if|while) .*[(=])"
)
_CLAUSE = re.compile(r"(else|try|finally|except\b.*|elif\b.*|case\b.*|match\b.*):.*|@.+", re.DOTALL)


@noted("Left out the text and logs around the code.")
def prose(text: str) -> str:
    """Removes sentences and logs around the code, and everything after a log that follows it.

    A broken line within the code is kept, so that the user sees it.
    """
    kept: list[str] = []
    doubtful: list[str] = []
    position, has_code, after_frame = 0, False, False
    while position < len(text):
        line = text[position : text.find("\n", position) + 1 or len(text)]
        if LOG_LINE.match(line):
            if has_code:
                break  # What follows the error is discussion, and its code is someone else's.
            after_frame = line.lstrip().startswith("File")
        elif after_frame:
            after_frame = False  # The source line that a traceback quotes.
        elif not line.strip() or line.lstrip().startswith("#"):
            doubtful.append(line)
        elif _is_code(statement := _candidate(text, position, line)):
            line = statement
            kept += [*doubtful, line]
            doubtful, has_code = [], True
        elif not has_code:
            doubtful = []
        elif not _is_sentence(line):
            doubtful.append(line)
        position += len(line)
    if not has_code:
        return ""
    result = "".join(kept).strip("\n") + "\n"
    lost_only_comments = not code_only(text.replace(result.strip("\n"), "", 1)).strip()
    return text if lost_only_comments else result


def _candidate(text: str, position: int, line: str) -> str:
    """The statement that starts here. A sentence's open bracket does not continue it."""
    is_prose = not _STARTS_AS_CODE.match(line) and '"""' not in line and _is_sentence(line)
    return line if is_prose else statement_at(text, position)


def _is_code(statement: str) -> bool:
    code = code_only(statement).strip()
    if _CLAUSE.fullmatch(code):
        return True
    whole = as_python3(f"{code} pass" if code.endswith(":") else code)
    if syntax_error(whole):
        return bool(_STARTS_AS_CODE.match(code)) and not _is_sentence(code.partition("\n")[0])
    # "Thanks", "Hi, all" and "Note: this is slow" are valid Python too.
    first = next(iter(ast.parse(whole).body), None)
    if isinstance(first, ast.AnnAssign):
        return first.value is not None
    if isinstance(first, ast.Expr):
        return code.startswith(('"', "...", "yield")) or bool(re.search(r"[\w\])]\(", code))
    return True


def _is_sentence(line: str) -> bool:
    """Whether a line has three words in a row that are not Python, or few words and no code."""
    code = code_only(line).strip()
    if re.fullmatch(r"[^\W\d][^=()\[\]{}]*|[-=_*. ]{3,}", code) and not _STARTS_AS_CODE.match(code):
        return True
    runs = re.findall(r"\b[^\W\d]+(?: [^\W\d]+\b){2,}", code)
    return any(
        sum(not keyword.iskeyword(word) for word in run.split()) >= 3 for run in runs
    ) and not re.match(r"[\w.]+(, ?[\w.]+)* *=", code)

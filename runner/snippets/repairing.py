"""Applies the repairs to a paste, or says why it cannot run."""

import re
import textwrap
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from matcher.text.notebooks import read_notebook
from runner.editing.lexing import code_only, has_lost_indentation, syntax_error
from runner.editing.releases import release_for, runtime_hint
from runner.editing.results import NotPortable, Ported, Repaired
from runner.snippets import (
    entry_points,
    header,
    indentation,
    markup,
    notebooks,
    prose,
    python2,
    relay_text,
)
from runner.snippets.paste import Paste, Repair
from runner.upgrade.engine import port, upgrade

UNTIL_PYTHON: tuple[Repair, ...] = (
    notebooks.notebook,
    markup.line_endings,
    markup.terminal_colours,
    markup.html_entities,
    markup.mail_quoting,
    markup.fences,
    markup.lookalikes,
    markup.line_numbers,
    relay_text.relay_text,
    markup.prompts,
    notebooks.magics,
    prose.prose,
    indentation.tabs,
    indentation.margin,
    python2.python2,
    indentation.stray_indentation,
    indentation.flattened_blocks,
)
"""These run in order, and only until the text is Python."""
ON_PYTHON: tuple[Repair, ...] = (
    notebooks.notebook_export,
    header.future_imports,
    markup.main_guard,
    relay_text.relay_headers,
    entry_points.tvmscript_build,
    entry_points.entry_point,
    header.usual_imports,
    header.coding_line,
)
"""These then add what an excerpt or a notebook needs to run as a script."""
MOST_PORTED = 64 * 1024
"""Characters. A longer snippet runs as it is, since porting it could use up the parser's time."""
_NNVM = (
    "This code uses NNVM, the compiler that Relay replaced, and no runtime here has it. "
    "Import the model with `relay.frontend` and build it with `relay.build`."
)
_FLATTENED = (
    "The code has lost its indentation, so it is not clear where its blocks end. "
    "Paste it again from the original file."
)
_NO_CONSTANTS = (
    "The module was printed without the values of its constants. "
    "Print it with `show_meta=True` (Relay: `astext(show_meta_data=True)`) and paste that."
)


def repair(text: str, asked_about: str, target: str | None, runtime: str | None) -> Repaired:
    if re.search("[\0\ud800-\udfff]", text):
        return Repaired(text, cannot_run="The snippet is not plain text. Save it as UTF-8.")
    paste = Paste(text, asked_about, target)
    paste.edit(text.removeprefix("\ufeff"), "Removed a byte order mark.")
    _make_python(paste)
    if reason := _obstacle(paste.text, asked_about):
        return Repaired(paste.text, tuple(paste.notes), runtime_hint(code_only(paste.text)), reason)

    for step in ON_PYTHON:
        step(paste)
    hint = runtime_hint(code_only(paste.text))
    ported = Ported(paste.text)
    if len(paste.text) <= MOST_PORTED and re.search(r"\b(tvm|topi)\b", paste.text):
        with suppress(NotPortable):
            ported = upgrade(paste.text, release_for(runtime, hint), keep=asked_about)
    more = ported.changes
    notes = (*paste.notes, *more)
    return Repaired(ported.source, notes, hint, "", paste.text if more else "", len(more))


def port_paste(text: str, to: str) -> Ported:
    """Port an excerpt, which may be indented or lack its imports. Raises NotPortable."""
    paste = Paste(text)
    _make_python(paste)
    is_indented = paste.text != text and paste.text == textwrap.dedent(text)
    if not syntax_error(paste.text):
        header.usual_imports(paste, only_tvm=True)
    ported = port(paste.text, to)
    if not ported.changes and not ported.left:
        return Ported(text)
    if is_indented:  # Restore the indentation, so that it fits back into its file.
        margin = min(re.findall(r"(?m)^[ \t]*(?=\S)", text), key=len)
        ported = replace(ported, source=textwrap.indent(ported.source, margin))
    return replace(ported, changes=(*paste.notes[is_indented:], *ported.changes))


def _make_python(paste: Paste) -> None:
    for step in UNTIL_PYTHON:
        if _is_python(paste.text):  # Valid Python is never repaired.
            break
        step(paste)


@lru_cache(maxsize=1)
def _is_python(text: str) -> bool:
    """Whether the text is Python. A notebook is not, though its JSON would parse as a dict."""
    return not syntax_error(text) and read_notebook(text) is None


def _obstacle(source: str, asked_about: str) -> str:
    code = code_only(source)
    reasons = []
    asks_for_nnvm = re.search(r"No module named '?nnvm", asked_about)
    if re.search(r"\bnnvm\.\w|(import|from) nnvm\b", code) and not asks_for_nnvm:
        reasons.append(_NNVM)
    error = syntax_error(source)
    if not re.search(r"[\w\]]\(|\bimport \w|\w *= *\S", code):
        reasons.append("No Python code or Relay text was found in the snippet.")
    elif error and has_lost_indentation(source):
        reasons.append(_FLATTENED)
    elif error:
        line = f": `{error.text.strip()[:120]}`" if error.text else ""
        reasons.append(f"Line {error.lineno or 1} is not valid Python ({error.msg}){line}")
    elif _lacks_constants(source, code):
        reasons.append(_NO_CONSTANTS)
    return " ".join(reasons)


def _lacks_constants(source: str, code: str) -> bool:
    in_relax = 'metadata[""][' in code and not re.search(r"\bmetadata *=", code)
    in_relay = "meta[relay." in source and not re.search(r"#\[metadata\]|meta_table", source)
    return in_relax or (in_relay and "relay.parse(" in code)

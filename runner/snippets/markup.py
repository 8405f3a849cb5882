"""Repairs of what mail, forums, web pages and consoles add to code."""

import re
import textwrap

from matcher.text.pasted import (
    QUOTING,
    plain_line_ends,
    plain_punctuation,
    without_colour,
    without_entities,
)
from runner.editing.lexing import CODE_LINE, LOG_LINE, STRING_OR_COMMENT
from runner.snippets.paste import noted

_FENCE = re.compile(
    r"(?:(`{3,}|~{3,})[ \t]*(?:([\w+-]*)[ \t]*\n)?(.*?)(?:\1|\Z))"
    r"|(?:\[code\]|<pre[^>\n]*>(?:<code[^>\n]*>)?)(.*?)(?:\[/code\]|(?:</code>)?</pre>|\Z)",
    re.DOTALL,
)
_NOT_PYTHON = {"bash", "sh", "shell", "console", "cmake", "cpp", "c++", "c", "diff", "json", "log"}
_PROMPT = re.compile(r"[ \t]*(?:>>>|In ?\[[\d *]*\]:)(?: |$)")
_CONTINUATION = re.compile(r"[ \t]*\.\.\.:?(?: |$)")


@noted("Made the line endings plain.")
def line_endings(text: str) -> str:
    """Converts line endings to LF."""
    return plain_line_ends(text)


@noted("Removed terminal colour codes.")
def terminal_colours(text: str) -> str:
    """Removes a terminal's colour codes."""
    return without_colour(text)


@noted("Decoded HTML entities.")
def html_entities(text: str) -> str:
    """Decodes HTML entities."""
    return without_entities(text)


@noted("Removed the `>` that quoted each line.")
def mail_quoting(text: str) -> str:
    """Takes the code out of ``>`` quoting, and leaves out the reply."""
    quote = re.compile(rf"^(?:{QUOTING})(?:>+ ?)*", re.MULTILINE)
    lines = text.split("\n")
    quoted = "\n".join(quote.sub("", line) for line in lines if quote.match(line))
    others = "\n".join(line for line in lines if not quote.match(line))
    return quoted if len(CODE_LINE.findall(quoted)) > len(CODE_LINE.findall(others)) else text


@noted("Took the code out of its fences.")
def fences(text: str) -> str:
    """Takes the code out of fences, ``[code]`` or ``<pre>``, and joins several blocks."""
    blocks = [
        textwrap.dedent(found[3] or found[4] or "").strip("\n").rstrip() + "\n"
        for found in _FENCE.finditer(text)
        if (found[2] or "").lower() not in _NOT_PYTHON
    ]
    if code := [block for block in blocks if CODE_LINE.search(block) and not LOG_LINE.match(block)]:
        return "\n".join(code)
    # One backtick before the first line and one after the last, or a fence with no partner.
    text = re.sub(r"(?m)^[ \t]*`{3,}[ \t]*$\n?", "", text)
    return re.sub(r"(?m)^([ \t]*)`([^`]+)`[ \t]*$", r"\1\2", text)


@noted("Replaced curly quotes and other look-alike characters.")
def lookalikes(text: str) -> str:
    """Replaces curly quotes and unusual spaces, except in valid strings and comments."""
    pattern = (
        rf"(?P<curly>[“”][^“”\n]*[“”]|[‘’][^‘’\n]*[‘’])|{STRING_OR_COMMENT}|(?P<odd>[^\0-\x19 -~])"
    )
    return re.sub(
        pattern, lambda m: plain_punctuation(m[0]) if m.lastgroup else m[0], text, flags=re.S
    )


@noted("Removed line numbers.")
def line_numbers(text: str) -> str:
    """Removes line numbers."""
    number = re.compile(r"[ \t]*(\d{1,5})(?:[ \t]?[:|] ?|[ \t]|$)")
    lines = text.rstrip().split("\n")
    found = [match for line in lines if (match := number.match(line))]
    counted = [int(match[1]) for match in found]
    if len(found) < max(2, 0.8 * len(lines)) or counted != sorted(set(counted)):
        return text
    return "".join(f"{match.string[match.end() :]}\n" for match in found)


@noted("Removed the interpreter's prompts and output.")
def prompts(text: str) -> str:
    """Keeps what was typed after ``>>>`` or ``In [1]:``, and drops what was printed."""
    lines = text.split("\n")
    if not any(_PROMPT.match(line) for line in lines):
        return text
    typed, in_cell = [], False
    for line in lines:
        if prompt := _PROMPT.match(line) or _CONTINUATION.match(line):
            typed.append(line[prompt.end() :])
            # A notebook's prompt stands alone, above its cell.
            in_cell = line.lstrip().startswith("In") and not typed[-1].strip()
        elif re.match(r"\s*Out ?\[", line):
            in_cell = False
        elif in_cell:
            typed.append(line)
    return "\n".join(typed).strip("\n") + "\n"


@noted("Restored the underscores of `__name__`.")
def main_guard(text: str) -> str:
    """Restores the underscores of ``__name__``, which Markdown shows as bold type."""
    guard = r"""(?m)^if (\*\*)?name(\*\*)? == (["'])(\*\*)?main(\*\*)?\3:"""
    return re.sub(guard, 'if __name__ == "__main__":', text)

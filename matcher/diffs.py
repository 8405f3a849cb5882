"""Unified diffs of one file, in the form that ``patch -p1`` applies."""

import difflib
import re

_HUNK = re.compile(r"@@ -(\d+)(?:,(\d+))? \+\d+(?:,\d+)? @@")
_NO_NEWLINE = "\\ No newline at end of file\n"


class PatchError(ValueError):
    """A diff does not fit the text; ``line`` is the line of the diff."""

    def __init__(self, line: int, reason: str) -> None:
        super().__init__(reason)
        self.line = line


def _lines(text: str) -> list[str]:
    # str.splitlines also breaks at form feeds and U+2028, which patch does not.
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def make_diff(before: str, after: str, name: str = "snippet.py") -> str:
    """The diff from one text to another; empty if they are equal."""
    name += "\t" * (" " in name)  # Without the tab, `patch` would end the name at a space.
    lines = difflib.unified_diff(_lines(before), _lines(after), f"a/{name}", f"b/{name}")
    return "".join(line if line.endswith("\n") else f"{line}\n{_NO_NEWLINE}" for line in lines)


def split_lines(text: str) -> list[str]:
    """The lines as Python counts them, with their endings."""
    return re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text)


def with_plain_line_ends(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text)


def carry_over(before: str, after: str, onto: str) -> str | None:
    """Apply the change between two texts to a third text, and keep the third's line endings.

    Returns None if the change is to a line that the third text does not have.
    """
    own = split_lines(onto)
    old, new, plain = (
        [line.removesuffix("\n") for line in _lines(with_plain_line_ends(text))]
        for text in (before, after, onto)
    )
    ends = [line[len(bare) :] for line, bare in zip(own, plain, strict=True)]
    blocks = difflib.SequenceMatcher(None, old, plain, autojunk=False).get_matching_blocks()
    place = {a + step: b + step for a, b, size in blocks for step in range(size)}
    changes = difflib.SequenceMatcher(None, old, new).get_opcodes()
    for tag, start, stop, new_start, new_stop in reversed(changes):
        if tag == "equal":
            continue
        at = place.get(start, place.get(start - 1, -2) + 1 if start == stop else -1)
        if at < 0 or any(place.get(start + step) != at + step for step in range(stop - start)):
            return None
        # A new line ends as the line that it replaces does, or else as the line before it.
        usual = next((end for end in [*ends[max(at - 1, 0) : at + 1], *ends] if end), "\n")
        replaced = iter(ends[at : at + stop - start])
        lines = [line + (next(replaced, "") or usual) for line in new[new_start:new_stop]]
        own[at : at + stop - start] = lines
    if ends and not ends[-1]:  # The last line had no line ending, and it may no longer be the last.
        return "".join(line if line[-1:] in "\r\n" else f"{line}\n" for line in own).rstrip("\r\n")
    return "".join(own)


def apply_diff(before: str, diff: str) -> str:
    """Apply a diff exactly, with no fuzz, so that what ran is what the diff shows."""
    source, lines = _lines(before), _lines(diff)
    result: list[str] = []
    position = 0
    in_hunk = False
    for number, line in enumerate(lines, 1):
        if hunk := _HUNK.match(line):
            start = int(hunk[1]) - (hunk[2] != "0")
            if not position <= start <= len(source):
                raise PatchError(number, "this hunk is out of order or past the end of the file")
            result += source[position:start]
            position, in_hunk = start, True
        elif in_hunk and not line.startswith("\\"):
            # Editors strip the lone space of an empty context line.
            mark, text = (" ", line) if line == "\n" else (line[0], line[1:])
            if number < len(lines) and lines[number].startswith("\\"):
                text = text.removesuffix("\n")
            if mark not in " +-":
                raise PatchError(number, "a line of a hunk must start with a space, + or -")
            if mark != "+":
                if source[position : position + 1] != [text]:
                    raise PatchError(number, f"this does not match line {position + 1} of the file")
                position += 1
            if mark != "-":
                result.append(text)
    if not in_hunk:
        raise PatchError(1, "no hunk found; expected the output of diff -u")
    return "".join(result + source[position:])

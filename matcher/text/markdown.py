"""Put other people's words into Markdown, so that they stay text."""

import re
from itertools import groupby

# Forums turn these into mentions and links even after a backslash. Only a code span stops that.
_LIVE = re.compile(r"@\w|://|www\.|\.(?:com|org|net|io)\b|#\d|\bGH-\d", re.IGNORECASE)
_MARKUP = re.compile(r"[\\*\[\]<>&!~|#$]|(?<![^\W_])_|_(?![^\W_])|^[-+=]")


def text(words: str) -> str:
    """One line with no markup, mention or link. Words between backticks stay code."""
    parts = " ".join(words.split()).split("`")
    if len(parts) == 1 and not _LIVE.search(words):  # The usual case, several times faster.
        return _escaped(parts[0])
    if len(parts) % 2 == 0:
        parts[-2:] = ["'".join(parts[-2:])]
    pieces = [
        (place % 2 == 1 or _LIVE.search(piece) is not None, piece)
        for place, part in enumerate(parts)
        for piece in ([part] if place % 2 else re.split("( )", part))
        if piece
    ]
    return "".join(
        (code if is_code else _escaped)("".join(piece for _, piece in run))
        for is_code, run in groupby(pieces, key=lambda pair: pair[0])
    )


def code(words: str) -> str:
    """A code span on one line."""
    inside = " ".join(words.replace("`", "'").split())
    return inside and f"`{inside}`"


def block(lines: str, language: str = "text") -> str:
    """A fenced block that its content cannot close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", lines))])
    return f"{fence}{language}\n{lines.rstrip()}\n{fence}"


def link(title: str, url: str) -> str:
    address = re.sub(r"[\s<>()\\`]", lambda mark: f"%{ord(mark[0]):02X}", url)
    return f"[{text(title)}]({address})"


def _escaped(words: str) -> str:
    return re.sub(r"^(\d+)([.)])(?= |$)", r"\1\\\2", _MARKUP.sub(r"\\\g<0>", words))

"""The one check for secrets in what is sent or stored as it is, in the client and on the site."""

import io
import re
from collections.abc import Iterator, Mapping
from itertools import zip_longest
from typing import IO

from matcher.logs.archives import MIB, NotOpened, Unpacker, pieces
from matcher.logs.credentials import without_secrets
from matcher.text.pasted import without_colour

_HOLDS = "seems to hold a password, token or key"
_FREE_BYTES, _GROWTH = 32 * MIB, 4
"""Archives may expand to 32 MB, plus four times the size of all the files."""
_OVERLAP = 4096
_MARK_ASCII = bytes(byte in b"\t\r\n\x1b" or 32 <= byte < 127 for byte in range(256))
_RUN = re.compile(b"\1" * 12 + b"+")


def secret_warnings(texts: Mapping[str, str], files: Mapping[str, IO[bytes]]) -> list[str]:
    """A sentence for each text or file that seems to hold a secret, or that cannot be checked."""
    warnings = []
    for name, text in texts.items():
        if lines := _secret_lines(text)[:10]:
            where = f"line{'s' * (len(lines) > 1)} {', '.join(map(str, lines))}"
            warnings.append(f"The {name} {_HOLDS}, on {where}.")
    size = sum(file.seek(0, io.SEEK_END) for file in files.values())
    unpacker = Unpacker(_FREE_BYTES + _GROWTH * size)
    for name, file in files.items():
        try:
            if any(map(_holds_secret, unpacker.files_in(file))):
                warnings.append(f"The file {name} {_HOLDS}.")
        except NotOpened as reason:
            warnings.append(f"The file {name} cannot be checked for secrets: {reason}.")
        file.seek(0)
    return warnings


def _holds_secret(file: IO[bytes]) -> bool:
    return any(map(_secret_lines, _texts_in(file)))


def _secret_lines(text: str) -> list[int]:
    # In a notebook or other JSON, escapes hide quotes, colour codes and the starts of lines.
    unescaped = text.replace('\\"', '"').replace("\\n", "; ").replace("\\u001b", "\x1b")
    lines = set()
    for form in map(without_colour, {text, unescaped}):
        pairs = enumerate(zip_longest(form.split("\n"), without_secrets(form).split("\n")), 1)
        lines |= {number for number, (sent, clean) in pairs if sent != clean}
    return sorted(lines)


def _texts_in(file: IO[bytes]) -> Iterator[str]:
    """A file's text in overlapping pieces. For a model or UTF-16, only the runs of ASCII text."""
    piece = b""
    for more in pieces(file):
        piece = piece[-_OVERLAP:] + more
        if b"\0" in piece:
            dense = piece.replace(b"\0", b"")
            runs = _RUN.finditer(dense.translate(_MARK_ASCII))
            yield b"\n".join(dense[run.start() : run.end()] for run in runs).decode()
        else:
            yield piece.decode(errors="replace")

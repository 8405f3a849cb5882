"""What `tvmkb ask --` says of the user's own file. The file never leaves this machine."""

import linecache
import re
from dataclasses import dataclass
from pathlib import Path

_FRAME = r'(?m)^ *File "(.+\.py)", line (\d{1,9})\b'
_POINTED = r"(?m)^ *--> (.+\.py):(\d{1,9}):\d+$"
_IN_PYTEST = r"(?m)^(\S+\.py):(\d{1,9}): (?:in )?\w*$"
_CRASH = "Current thread 0x"
_LIBRARY = re.compile(r"-packages/|/lib/python\d|/python/tvm(_ffi)?/")


@dataclass(frozen=True)
class FailingLine:
    path: Path
    number: int

    def __str__(self) -> str:
        code = linecache.getline(str(self.path.absolute()), self.number).strip()
        return f"{self.path}:{self.number}: {code}"


def failing_line(log: str) -> FailingLine | None:
    """The innermost line of the last failure that is in a file of the user's."""
    crash = re.findall(_FRAME, log.rpartition(_CRASH)[2]) if _CRASH in log else []
    others = [re.findall(form, log)[::-1] for form in (_POINTED, _FRAME, _IN_PYTEST)]
    for name, number in (place for places in [crash, *others] for place in places):
        path = Path(name).absolute()
        if not _LIBRARY.search(path.as_posix()) and linecache.getlines(str(path)):
            is_below = path.is_relative_to(Path.cwd())
            return FailingLine(path.relative_to(Path.cwd()) if is_below else path, int(number))
    return None

"""The parts of a log that a page shows, and that a shared link keeps."""

from dataclasses import dataclass

from matcher.logs.redact import redact
from matcher.logs.types import LoggedError, Reading
from matcher.text import markdown

LONGEST_KEPT = 200_000
_NEAR = 3
_FOLDED = 200
_LONGEST_LINE = 2000


@dataclass(frozen=True)
class LogLine:
    number: int
    text: str
    decisive: bool


@dataclass(frozen=True)
class FoldedLog:
    left_out_before: int
    before: tuple[LogLine, ...]
    near: tuple[LogLine, ...]
    after: tuple[LogLine, ...]
    left_out_after: int


def fold(reading: Reading, error: LoggedError) -> FoldedLog:
    total = len(reading.lines)
    start = max(0, error.decisive.start - _NEAR)
    stop = min(total, error.decisive.stop + _NEAR, start + _FOLDED)
    first, last = max(0, start - _FOLDED), min(total, stop + _FOLDED)

    def lines(begin: int, end: int) -> tuple[LogLine, ...]:
        return tuple(_line(reading, index, index in error.decisive) for index in range(begin, end))

    return FoldedLog(
        first, lines(first, start), lines(start, stop), lines(stop, last), total - last
    )


def _line(reading: Reading, index: int, decisive: bool) -> LogLine:
    text = reading.lines[index]
    limit = _LONGEST_LINE * (10 if decisive else 1)
    return LogLine(index + 1, text if len(text) <= limit else f"{text[:limit]} …", decisive)


def kept_text(reading: Reading) -> str:
    """The cleaned log; of a very long one, only the errors and the lines around them."""
    if sum(map(len, reading.lines)) + len(reading.lines) <= LONGEST_KEPT:
        return "\n".join(reading.lines)
    errors = sorted(reading.errors, key=lambda error: error.block.start)
    share = LONGEST_KEPT // len(errors) - 2
    return "\n\n".join((error.context or error.message)[-share:] for error in errors)


def forum_report(reading: Reading, error: LoggedError, tvm_version: str | None) -> str:
    """A post for TVM's forum, with the questions that its maintainers would ask first."""
    start = max(error.block.start, error.decisive.start - 40)
    stop = min(error.block.stop, error.decisive.stop + 20, start + 100)
    log = redact("\n".join(line[:_LONGEST_LINE] for line in reading.lines[start:stop]))
    headline = redact(error.message[:_LONGEST_LINE]).partition("\n")[0][:120]
    target = markdown.text(redact(reading.target or "(the target that you build for)"))
    return (
        f"### {markdown.text(f'{error.type}: {headline}'.removeprefix(': '))}\n\n"
        f"- TVM version: {markdown.text(tvm_version or '(print `tvm.__version__`)')}\n"
        f"- Target: {target}\n"
        "- Installed by: (pip, or source at which commit)\n"
        "- System and Python:\n\n"
        "**What I ran** (the smallest script that fails)\n\n```python\n\n```\n\n"
        f"**The error**\n\n{markdown.block(log)}\n"
    )

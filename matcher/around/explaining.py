"""Choose the guide for an error, and fill in the log's values."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile

from matcher.answer import Explanation
from matcher.around.reading import Guide, guides, provider_of
from matcher.casefiles.values import in_markdown
from matcher.logs.types import LoggedError, Reading
from matcher.neighbours.table import NAMES, Bound, bounds_on, version_in
from matcher.source.symbols import bare_name, undefined_symbol

_LONGEST_MESSAGE = 1500
_LOG_ENDS = 30_000
_MOST_BOUNDS = 3
_TRACEBACK = "Traceback (most recent call last):"
_QUOTES = str.maketrans("‘’“”", "''\"\"")
_TVM = re.compile(
    r"(?i)tvm|(?<![a-z])(?:lib)?(?:mlc|topi|relax|relay|tilelang|web-?llm|autoscheduler)(?![a-z])"
    r"|from_(?:onnx|tflite|pytorch|exported_program)|meta_schedule|auto_scheduler"
)
_PACKAGE = re.compile(r"(?:^|[/\\])(?:tvm|tvm_ffi|mlc_llm)[/\\]")
_TOOLS = re.compile(
    r"(?i)llvm|nvcc|nvrtc|cutlass|emcc|emscripten|tokenizers[_-]c|dmlc|dlpack|libbacktrace|hexagon"
    r"|flashinfer|xgrammar|cuda|cudnn|cublas|opencl|vulkan|rocm|xgboost|onnx"
)


@dataclass(frozen=True)
class Surroundings:
    """What the whole log shows, beyond one error."""

    reading: Reading
    tvm_version: str | None

    @cached_property
    def text(self) -> str:
        whole = "\n".join(self.reading.lines)
        is_long = len(whole) > 2 * _LOG_ENDS
        return f"{whole[:_LOG_ENDS]}\n{whole[-_LOG_ENDS:]}" if is_long else whole

    @cached_property
    def shows_tvm(self) -> bool:
        return bool(self.tvm_version or _TVM.search(self.text))


def guide_for(error: LoggedError, around: Surroundings, general: bool) -> Explanation | None:
    """The first guide that fits. The ``general`` ones, which name no cause, only if asked for."""
    if error.kind == "warning":
        return None
    context = error.context.translate(_QUOTES)
    lines = around.reading.lines[error.decisive.start : error.decisive.stop][:12]
    if error.message.startswith("CMake Error:"):  # Its details are not indented.
        lines = around.reading.lines[error.decisive.start :][:4]
    message = error.headline
    message = f"{message[:_LONGEST_MESSAGE]}\n{' '.join(lines)[:_LONGEST_MESSAGE]}".translate(
        _QUOTES
    )
    symbol = undefined_symbol(message)
    signs = _signs(error, around, context)
    for guide in guides().values():
        if not _is_allowed(guide, signs, general):
            continue
        values = _values(guide, message, context, symbol)
        if values is not None and (text := _guide_text(guide, values, around)):
            return Explanation(text, guide.blame, "message", guide.url, basis=guide.basis)
    return None


def _signs(error: LoggedError, around: Surroundings, context: str) -> set[str]:
    """The guide flags that are true for this error.

    ``ours`` means that the log shows TVM or its tools.
    """
    # A traceback shows whose program it is. Other errors often name only the tool.
    holds = {
        "ours": around.shows_tvm or (not error.frames and _TOOLS.search(context)),
        "own-sign": True,
        "bare": not error.frames,
        "in-tvm": not error.frames or any(_PACKAGE.search(frame.file) for frame in error.frames),
        "cut": error.frames and _ends_in_frames(error, around.reading.lines),
    }
    return {flag for flag, value in holds.items() if value}


def _ends_in_frames(error: LoggedError, lines: Sequence[str]) -> bool:
    """Whether the log ends inside a traceback: only frames and source lines follow its start."""
    after = takewhile(lambda line: not line.endswith(_TRACEBACK), reversed(lines[-400:]))
    return error.kind == "message" and all(line[:1] in ("", " ") for line in after)


def _is_allowed(guide: Guide, signs: set[str], general: bool) -> bool:
    has_sign = "ours" in signs or bool(guide.flags & signs & {"own-sign", "bare"})
    is_wanted = general or "general" not in guide.flags
    return has_sign and is_wanted and guide.flags & {"in-tvm", "cut"} <= signs


def _values(guide: Guide, message: str, context: str, symbol: str) -> dict[str, str] | None:
    """The named groups of the guide's patterns; None if it does not fit."""
    if guide.symbol and not any(each.match(bare_name(symbol)) for each in guide.symbol):
        return None
    searched = f"{message}\n{context}" if "nearby" in guide.flags else message
    first = next(filter(None, (pattern.search(searched) for pattern in guide.when)), None)
    if first is None or any(pattern.search(context) for pattern in guide.unless):
        return None
    values = {"symbol": symbol}
    for found in (*(pattern.search(context) for pattern in guide.also), first):
        if found is None:
            return None
        # One pattern cannot use a group's name twice, so `name_other` fills `name` too.
        values |= {key.partition("_")[0]: text for key, text in found.groupdict().items() if text}
    return values


def _guide_text(guide: Guide, values: dict[str, str], around: Surroundings) -> str:
    """The guide's text; empty if it needs a provider or a version that the log does not give."""
    name = bare_name(values["symbol"]) if guide.provider == "symbol" else values.get("name", "")
    provider = provider_of(guide.provider, name)
    if "known-provider" in guide.flags and provider is None:
        return ""
    rows = bounds_on(guide.neighbour, around.tvm_version)
    found = version_in(around.text, guide.neighbour) if guide.neighbour else ""
    broken = [row for row in rows if found and around.tvm_version and row.refuses(found)]
    if "misfit" in guide.flags and not broken:
        return ""
    parts = [in_markdown(guide.text, values), provider.text if provider else ""]
    if broken:
        row = broken[0]
        parts.append(f"Your log shows {row.name} `{found}`. {_with_source(row)} Run `{row.pin}`.")
    elif guide.neighbour:
        parts += _what_fits(guide.neighbour, rows, found, around.tvm_version)
    return "\n\n".join(filter(None, parts))


def _what_fits(neighbour: str, rows: list[Bound], found: str, version: str | None) -> Iterator[str]:
    rows = [row for row in rows if row.kind != "tested"] or rows[-1:]
    if version and rows and found:
        yield " ".join(map(str, rows))
        yield f"Your log shows {NAMES[neighbour]} `{found}`, which breaks no known bound."
    elif version and rows:
        every = replace(rows[-1], versions=",".join(row.versions for row in rows))
        yield f"{' '.join(map(_with_source, rows))} To get it: `{every.pin}`."
    elif found and (refusing := [row for row in bounds_on(neighbour) if row.refuses(found)]):
        nearest = "\n".join(f"- {row}" for row in refusing[-_MOST_BOUNDS:])
        yield f"Your log shows {NAMES[neighbour]} `{found}`, which is outside these bounds:"
        yield nearest
    else:
        yield "`tvmkb env` compares your versions with those that your TVM takes."


def _with_source(row: Bound) -> str:
    return f"{row} [Source]({row.link})." if row.link else str(row)

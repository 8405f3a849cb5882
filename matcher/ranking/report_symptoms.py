"""An error reduced to what two reports of one fault have in common: its words and its frames."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

from matcher.logs.types import Frame, LoggedError
from matcher.source.backtraces import without_arguments
from matcher.text.masking import VARIABLE, masked
from matcher.text.normalising import plain

_MOST_WORDS = 40
_MOST_FRAMES = 5

_LABEL = re.compile(
    r"(?:[\w.$]{0,80}(?:Error|Exception|Warning|NotImplemented|Unimplemented|AttributeInvalid)"
    r"|(?i:fatal python error|fatal error|error|warning)|what\(\))(?::\s*|$)"
)
_SPECIFIC_TYPE = re.compile(r"\b(?:Key|Index|Name|Assertion|Attribute|Type|NotImplemented)Error\b")
_BOILERPLATE = re.compile(
    r"terminate called after throwing an instance of \S+|(?i:assertion .{0,3}failed)"
    r"|Check failed:|\bis false\b|== false:|\([^()]{1,40} vs\. [^()]{1,40}\)|\bDid you mean.*"
    r"|\bu(?=')|\(unknown location\)"
    r"|(?i:(?:TVM FFI encountered a )?segfault(?: encountered)?)"
    r"|(?:Thread \d.{0,40}|Program) received signal"
    r"|(?i:segmentation fault|core dump(?:ed)?|\baborted\b|\bSIG(?:SEGV|ABRT)\b)"
)
_WORD = re.compile(r"(?<!\w)_*[^\W\d_]\w*")
_NAME = re.compile(r"\w_\w|[a-z][A-Z]|[A-Za-z]\d|[A-Z]{2}[a-z]")
_QUOTED = re.compile(r"['{]([A-Za-z_][\w.]{1,80})['}]")
_FILE_ENDING = re.compile(r"\.(?:so|dll|dylib|h)\b")
_END_OF_TYPE_KEY = re.compile(r"(?<=[a-z]\.)[A-Z]")
_COUNTER = re.compile(r"(?<=[a-z]{2})_\d+$")
_FILLER = frozenset(
    """a an the is are was were be been to of in on at for from with by as and or but not no it its
    this that has have had do does did can cannot could should must may please you your error
    errors failed check tvm nullptr defined size object type t s got get when if""".split()  # noqa: SIM905
)

_PLUMBING = re.compile(
    r"_ffi/(?:base|_c)|packed_func|tvm_ffi|\.pxi|:<\w+>|runpy|^std::|^_+(?:libc|start|GI|pthread)"
    r"|Backtrace|backtrace|[Ss]egfault|LogFatal|LogMessage|StackTrace|PackedFunc|^TVM(?:Func|FFI)"
    r"|tvm::ffi::|^_?Py|^ffi_|Functor|PassNode|Pass::|SequentialNode|transform\.py:__call__"
    r"|(?:Expr|Stmt|StmtExpr|MixedMode)(?:Mutator|Visitor)\b|^0x|ObjectPtr|ObjectRef"
)
_ANY_CLASS_HAS = re.compile(r"Visit\w*|operator.*|Run|Call|Get|Apply|Rewrite|Mutate|run|main|")
_PASS_NAME = re.compile(r"\b(?:[A-Z]+[a-z0-9]+){3,}\b")


@dataclass(frozen=True, slots=True)
class Symptoms:
    words: tuple[str, ...]
    """The message's words in order, in lower case, without labels, numbers and paths."""
    names: frozenset[str]
    """Those of the words that are spelt like identifiers, or are quoted."""
    type: str
    """The exception's class, if it is one of Python's that says something."""
    frames: tuple[str, ...]
    """Short names of the innermost calls, without generic ones that every failure has."""
    quoted: frozenset[str]
    """The whole names that the message puts in quotes or braces, such as ``tvm.relay``."""
    template: str = field(compare=False)
    """The words as a template: names are quoted, and the user's variables are ``<*>``."""

    def weight(self, word: str) -> float:
        """A word's weight as evidence. It does not depend on which other reports there are."""
        return 2.0 if word in self.names else 0.25 if word in _FILLER or len(word) < 2 else 1.0


def symptoms_of(message: str, frames: Iterable[str] = (), title: str = "") -> Symptoms:
    """The symptoms of a record. If it has almost no message, the names in its title are used."""
    text = plain(message[:1500])
    kind = _SPECIFIC_TYPE.search(text, 0, 60)
    text = masked(_BOILERPLATE.sub(" ", _LABEL.sub(" ", text)))
    words, names, template = [], set(), []
    for found in islice(_WORD.finditer(text), _MOST_WORDS):
        word = _COUNTER.sub("", found[0]).replace("_", "").lower()  # Markdown loses underscores.
        words.append(word)
        before = text[found.start() - 1 : found.start()]
        quoted = before in ("'", '"') and len(word) > 1
        spelt_so = (
            _NAME.search(found[0])
            or _FILE_ENDING.match(text, found.end())
            or _END_OF_TYPE_KEY.match(text, found.start())
        )
        if quoted or (spelt_so and before != "`"):  # Backticks hold user variables.
            names.add(word)
            template.append(f"'{word}'")
        else:
            template.append(VARIABLE if before == "`" else word)
    calls = [name for frame in frames if (name := _short_name(frame))]
    if not words and not calls:
        calls = _PASS_NAME.findall(title)
    top = tuple(dict.fromkeys(calls))[:_MOST_FRAMES]
    quoted_names = frozenset(name.replace("_", "") for name in _QUOTED.findall(text))
    type_ = kind[0] if kind else ""
    return Symptoms(tuple(words), frozenset(names), type_, top, quoted_names, " ".join(template))


def symptoms_in(error: LoggedError) -> Symptoms:
    return symptoms_of(error.headline, top_frames(error.frames))


def top_frames(frames: Sequence[Frame]) -> tuple[str, ...]:
    """A log's innermost telling frames as a record holds them, with no path of the user's."""
    found: dict[str, None] = {}
    for frame in reversed(frames[-40:]):
        if frame.native:
            text = without_arguments(frame.function)
        elif "tvm" in (path := frame.file.replace("\\", "/")) or "-packages/" in path:
            text = "/".join(path.split("/")[-2:]) + f":{frame.function}"
        else:
            continue
        if _short_name(text) and not _PLUMBING.search(frame.file):
            found[text[:300]] = None
        if len(found) == _MOST_FRAMES:
            break
    return tuple(found)


def _short_name(frame: str) -> str:
    """``onnx.py:from_onnx`` or ``PTXRewriter``; empty for a frame that every failure has."""
    if _PLUMBING.search(frame):
        return ""
    if ".py:" in frame:
        return frame.rpartition("/")[2]
    *scopes, name = without_arguments(frame).split("::")
    if _ANY_CLASS_HAS.fullmatch(name):
        return scopes[-1] if scopes and scopes[-1][:1].isupper() else ""
    return name

"""Recognise the first line of an error, and extract its message."""

import re
from dataclasses import dataclass

from matcher.logs.prose import is_code, is_prose
from matcher.logs.types import Kind

COMPILATION_ERROR = "Compilation error:"

_ENDINGS = "Error Exception Interrupt Implemented AttributeInvalid AttributeRequired Expired"
EXCEPTION_NAME = r"[\w.$]++(?:" + "|".join(f"(?<={end})" for end in _ENDINGS.split()) + ")"
_CLOCK = r"\[\d\d:\d\d:\d\d\]"
_SOURCE = r"\.(?:cc|h|cpp|hpp|mm|cu|c):\ ?\d++:"

# One cheap search rules out most lines before the patterns below are tried.
_HINT = re.compile(
    r"""Error|error(?:\ [A-Z]++\d++)?\ *+:|ERROR|Exception|[Ww]arning|WARN|fatal|FATAL|CRITICAL
    |Check\ failed|Interrupt|Implemented|Attribute|Expired|\.(?:cc|h|cpp|hpp|mm|cu|c):|\(\):
    |terminat|fault\b(?<!default)|Abort|Killed|Illegal|Bus\ |point\ exc|\ signal\ |ndefined\ [rs]
    |\*\*\*|ninja:|adding\ symbols|not\ recognized:
    |ld[.:]|\+\+:|gcc:|clang|cc1plus|corrupted|double\ free|Cannot\ find|not\ been\ tuned|tophub
    |type\ (?:checker|inference|`)|Incompatible|do\ not\ match|to\ unify|in\ particular|exit\ code
    |Too\ many\ errors|MeasureResult""",
    re.VERBOSE,
)
_STAMP = re.compile(rf"{_CLOCK}\ ++[^\[\]]{{1,300}}?{_SOURCE}", re.VERBOSE)
_RAISED = re.compile(
    rf"""(?<![\w.$/\\])(?!Error\b){EXCEPTION_NAME}(?::(?!:)|\ (?=\[\d\d:))
    |^\s*+(?!Error\b){EXCEPTION_NAME}$
    |Check\ failed:|what\(\):|{_CLOCK}(?=\ ++[^\[\]]{{1,300}}?{_SOURCE})|^\s*+\S+?{_SOURCE}\ """,
    re.VERBOSE,
)
_LABEL = re.compile(
    rf"""\s*+(?:what\(\):|(?!Error\b)(?P<type>{EXCEPTION_NAME})(?::(?!:)|$|\ (?=\[))
    |\S{{1,300}}?{_SOURCE}|{_CLOCK}|Traceback\ \(most\ recent\ call\ last\):?
    |Check\ failed:\ \(?false(?:\)\ is\ |\ ==\ )false:(?=\s*+(?:$|Check\ failed)))""",
    re.VERBOSE,
)
_TERMINATE = re.compile(
    r"terminat(?:e called after throwing an instance of '|ing (?:with|due to) uncaught exception"
    r" of type )(?:\w++::)*+(?P<type>\w++)'?:?(?P<rest>.*)"
)
# What a logger prints before and after the level: the time, and the logger's name.
_BEFORE_LEVEL = r"(?:\[?\d{4}-\d\d-\d\d[ T][\d:.,]++\]?[\s|:-]++(?:[\w.]++[\s|:-]++)??)?\[?"
_AFTER_LEVEL = r"\b\]?(?::[\w.]++:|[\s|:-]++(?:[\w.]++:\d++:|\S++\ -\ )?)"
_LOGGED_ERROR = re.compile(rf"\s*+{_BEFORE_LEVEL}(?:ERROR|CRITICAL|FATAL){_AFTER_LEVEL}(?!\S+::)")
_WARNING = re.compile(
    rf"""\s*+(?:{_BEFORE_LEVEL}WARN(?:ING)?{_AFTER_LEVEL}
    |(?:\S.{{0,300}}?:\d++:\ )?(?P<type>[A-Z]\w*Warning):|[Ww]arning:
    |\S{{1,300}}+(?<=:)\ warning(?:\ \w++)?:)""",
    re.VERBOSE,
)
_COMPILER = re.compile(
    r"""(?:(?<=[\d)]:\ )|(?<=\)\ :\ )|(?<=\.obj\ :\ )|(?<=LINK\ :\ ))
      (?:fatal\ |catastrophic\ )?error(?:\ [A-Z]++\d++)?\ ?:
    |(?<![\w/.+-])(?:nvcc|ptxas|nvlink)\ (?:fatal|error)\ *+:|CMake\ Error\b
    |^\s*+(?:\S*/)?(?:[\w-]*-)?
      (?:ld(?:\.\w++)?|lld|collect2|clang\S{0,6}|[gc]\+\+|gcc|cc1plus):\ (?!warn)
    |(?<=:\ )(?:error\ adding\ symbols|file\ not\ recognized):
    |undefined\ reference\ to\ |^Undefined\ symbols\ for|^\s*+fatal\ error:
    |^g?make(?:\[\d++\])?:\ \*\*\*|^ninja:\ (?:build\ stopped|error)""",
    re.VERBOSE,
)
# The linker names the function on one line, and gives its complaint on the next.
_LINKER_HEADING = re.compile(r": [Ii]n function [`'\"].*['\"]: *$")
_CRASH = re.compile(
    r"""(?:^[\s!]*+|(?<=\d\ )|(?<=^zsh:\ )|(?<=Fatal\ Python\ error:\ ))(?P<text>
      (?:[Ss]egmentation\ fault|Bus\ error|Illegal\ instruction|Floating\ point\ exception|Aborted
        |Killed|Abort\ trap)(?::\ \d++)?(?:\ ++\(core\ dumped\)|(?=\s*+$|\ \ |\ python|\ \./))
      |(?:TVM\ FFI\ encountered\ a\ )?Segfault(?:\ encountered)?(?=\ !)
      |(?:malloc|free|realloc|munmap_chunk)\(\):\ .*|double\ free\ or\ .*
      |corrupted\ (?:size|double).*
      |\*\*\*\ (?:stack\ smashing|Error\ in).*|Fatal\ signal\ \d++\ \(\w++\)
      |Process\ finished\ with\ exit\ code\ (?:13[2-9]|-\d++).*|terminate\ called\ (?:with|recur).*)
    |^(?:Program|Thread\ .{1,60}?)\ (?:received|terminated\ with)\ signal\ (?P<signal>SIG.*)""",
    re.VERBOSE,
)
_LABELLED = re.compile(
    r"[\s:]*+(?P<text>(?:(?!(?i:the|this|an?|same|following|full|got|get|with|another|no) )"
    r"[A-Z]\w*+ ){0,2}(?:[Ee]rror|ERROR)(?:, code=-?\d++| Code=-?\d++)?: ?\S.*)"
)
# TVM prints these with no label at all: Relay's type checker, and the tuners' warnings.
_BARE_DIAGNOSTIC = re.compile(
    r"^\s*+(?:The Relay type checker is unable|The type inference pass was|Incompatible broadcast"
    r"|data types \S++ and \S+ ?do not match|tensor type `.{1,200}? has \d++ dim)"
    r"|in particular dimension \d|unable to unify:"
)
_BARE_WARNING = re.compile(
    r"^\s*+(?:Cannot find (?:config for target|tun(?:ing records|ed schedules) for)"
    r"|One or more operators have not been tuned|Too many errors happen|Failed to download tophub)"
    r"|MeasureResult\((?:error_type:|costs=\(\D)"
)
_LONGEST_READ = 2000


@dataclass(frozen=True, slots=True)
class Headline:
    kind: Kind
    type: str
    text: str
    quoted: bool = False
    """Whether it stands inside someone's sentence."""


def read_headline(line: str) -> Headline | None:
    start = line[:_LONGEST_READ]
    if not _HINT.search(start) or is_code(start):
        return None
    found = _STAMP.match(start)
    if found and "logging.h" not in found[0] and not _HINT.search(start, found.end()):
        return Headline("message", "", line[found.end() :].strip())
    if found := _WARNING.match(start):
        return Headline("warning", found["type"] or "", strip_labels(line[found.end() :])[1])
    if found := _TERMINATE.search(start):
        type_, text = strip_labels(line[found.start("rest") :])
        return Headline("exception", type_ or found["type"] * (found["type"] != "Error"), text)
    raised, compiler = _RAISED.search(start), _COMPILER.search(start)
    if compiler and not (raised and raised.end() < compiler.start()):
        aside = is_prose(line[: compiler.end()]) or _LINKER_HEADING.search(start)
        return None if aside else _plain("compiler", line, compiler)
    if raised:
        return _raised(line, raised.start())
    if line.strip() == COMPILATION_ERROR:
        return Headline("exception", "", COMPILATION_ERROR)
    if found := _CRASH.search(start):
        return Headline("crash", "", found["text"] or found["signal"])
    if found := _BARE_WARNING.search(start):
        return _plain("warning", line, found)
    if found := _BARE_DIAGNOSTIC.search(start):
        return _plain("diagnostic", line, found)
    if found := _LOGGED_ERROR.match(start):
        return Headline("message", "", line[found.end() :].strip())
    if (found := _LABELLED.match(start)) and not is_prose(start[:80]):
        return Headline("diagnostic", "", line[found.start("text") :])
    return None


def _plain(kind: Kind, line: str, found: re.Match[str]) -> Headline:
    return Headline(kind, "", line[found.start() :].strip())


def _raised(line: str, start: int) -> Headline:
    lead, text = line[:start], line[start:]
    quoted = is_prose(lead) or (len(lead.split()) > 2 and lead.replace(" ", "").isalpha())
    if lead.endswith(("`", '"', "'")):
        closing = text.find(lead[-1]) if lead[-1] == "`" and " " in lead else text.rfind(lead[-1])
        text = text[:closing] if closing > 0 else text
    type_, message = strip_labels(text)
    if label := re.match(r"(?i:warning): ?", message):
        return Headline("warning", "", message[label.end() :])
    if type_ and not message and text.endswith(type_):
        message = type_  # It has no message, so do not look for one on the next lines.
    # TVM's log lines look alike at every level, but only a fatal one names logging.h.
    fatal = type_ or "Check failed" in text or "what():" in text or "logging.h:" in text
    return Headline("exception" if fatal else "message", type_, message, quoted)


def strip_labels(text: str) -> tuple[str, str]:
    """The innermost exception type, and the message without time stamps and positions."""
    type_ = ""
    for _ in range(12):
        if label := _LABEL.match(text):
            type_ = re.split(r"[.$]", label["type"])[-1] if label["type"] else type_
        elif not (label := _STAMP.search(text, 0, _LONGEST_READ)):
            break
        text = text[label.end() :]
        if stamp := _STAMP.match(text.lstrip()):
            text = text.lstrip()[stamp.end() :]
    return type_, text.strip()

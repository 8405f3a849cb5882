"""Tell a person's words, routine output and program listings from an error's message."""

import re

# TVM's messages say "you", "we" and "please"; they never say "I" or "thanks".
_PERSONAL = re.compile(
    r"""(?<![\w./%<\[-])(?:
      I(?:'[a-z]{1,2})?\ [a-z]{2} | i(?:'m|'ve|\ am|\ have|\ get|\ got|\ tried)\b | [Mm]y\ [a-zA-Z]
    | [Aa]ny(?:one|body|\ (?:ideas?|help|suggestions?|advice|hints?|thoughts))\b
    | [Ss]ome(?:one|body)\b | help\ me\b | [Pp]lease\ help
    | H(?:i|ello|ey)\b[\ ,!.] | [Tt]hank(?:s|\ you)\b | (?:Best\ )?[Rr]egards\b | Cheers\b
    | How\ (?:can|do|to|should)\b | (?:Could|Can|Have)\ you\b | Is\ (?:this|there|it)\b
    | What(?:'s|\ is|\ am) | Here(?:'s|\ is)\b | (?:is|are)\ as\ follow)""",
    re.VERBOSE,
)
_HEADING = re.compile(
    r"""\s*+(?:\#{1,4}\ [A-Z] | \*\*[A-Z] | (?:Expected|Actual)\ behaviou?r | Steps\ to\ reproduce
    | Environment:?$
    | (?:The\ |Full\ )?(?:[Ee]rror|[Oo]utput|[Ll]og)(?:\ message|\ log)?(?:\ is)?:?$)""",
    re.VERBOSE,
)
_CHATTER = re.compile(
    r"""\s*+(?:\[?\d{4}-\d\d-\d\d[ T]\d|\[\d\d:\d\d:\d\d|\[?(?:INFO|DEBUG)\b|[IWE]\d{4}\ \d
    |\[Task\ |\[\ *+\d++(?:%|/\d++)\]|[^|]{0,60}?\d%\||Epoch\ \d|No:\ \d|--\ [A-Z]
    |(?:\(\S++\)\ )?(?:[\w.-]++@[\w.-]++[: ]|\$\ |PS\ [A-Z]:|[A-Z]:\\[^>:]{0,200}+>)|>>>|In\ \[\d
    |(?:FAILED|PASSED|ERROR)\ \S+::|Process\ finished|Command\ line:|compilation\ terminated
    |\d++\ errors?\ (?:detected|generated)|Extension\ modules:
    |\S++\ recipe\ for\ target)""",
    re.VERBOSE,
)
_LISTING = re.compile(
    r"""\s*+(?:\#\ from\ tvm|@[TIR]\.|@main|\#\[version|v0\.0\.\d|(?:def|fn|primfn|PrimFunc)\ ?[@(]
    |def\ \w++\(|class\ \w++[:(]|%\w++(?:\ =|:)|free_var\ |Error\ during\ compile|In\ `?main`?:
    |//\ |\#(?:include|if|define)|extern\ "C"|produce\ \w++\ \{|;\ ModuleID|METADATA|[{};]++$
    |The\ IR\ with\ diagnostic|-->\ |\d*+\ *+\|(?:\ |$)|[~^]++\s*+$)""",
    re.VERBOSE,
)
_CODE = re.compile(
    r"""\s*+(?:(?:raise|except|assert|return|import|from|with|def|class|if|elif|for|throw)\s
    |(?:print|logg\w++\.\w++|warnings\.warn|LOG|I?CHECK\w*+)\(|\#\ |//|<<|[\w.]++\ \+?=\s
    |(?:-*+>\ *+)?\d++\ {2}|-++>\ *+\d++\ |│
    |\d++\ (?:(?:raise|except|assert|return|import|from|class|def|if|elif|\#)\ (?=\S)
      |[\w.]++(?:\(|\ =)))""",
    re.VERBOSE,
)
_TROUBLE = re.compile(
    r"""\b(?:cannot|can't|could\ not|couldn't|unable|fail(?:ed|s|ure)?|errors?|invalid|unsupported
    |unknown|undefined|unexpected|missing|mismatch(?:ed)?|incompatible|conflicts?|not|no\ (?:such|
    attribute|module|valid)|must|expect(?:s|ed)?|requires?|too\ (?:many|much|large)|out\ of|only
    |denied|refused|timed\ out|exceeds?|forget)\b|_error_""",
    re.VERBOSE,
)
_OPENER = re.compile(r" (?:Does|Do|Has|Can|Could|[Ww]hen|[Bb]ut|[Aa]nd|As|So|Then|Am|If|Now)$")
_LONGEST_READ = 600


def is_prose(line: str) -> bool:
    return bool(_PERSONAL.search(line[:_LONGEST_READ] + " ") or _HEADING.match(line))


def without_remark(text: str) -> str:
    """A message without the remark that someone typed after it on the same line."""
    for remark in _PERSONAL.finditer(text, 1):
        before = text[: remark.start()]
        if before.endswith(" ") and (remark[0][0].isupper() or before[-2:-1] in ".?!,"):
            return _OPENER.sub("", before.rstrip())
        if opener := re.search(r" (?:Does|Has|Can|Could|Did) $", before[-8:]):
            return before[: -len(opener[0])]
    return text


def is_chatter(line: str) -> bool:
    """Whether a line is progress, routine logging or a shell prompt."""
    return _CHATTER.match(line) is not None


def is_listing(line: str) -> bool:
    """Whether a line starts an IR or source dump, or is the source excerpt under a diagnostic."""
    return _LISTING.match(line) is not None


def is_code(line: str) -> bool:
    return _CODE.match(line) is not None


def trouble(line: str) -> int:
    """The number of distinct words in a line that suggest a failure."""
    return len(set(_TROUBLE.findall(line[:_LONGEST_READ].lower())))

"""Find and remove passwords, tokens and private keys. Needs only the standard library."""

from collections.abc import Callable
from dataclasses import dataclass

from matcher.text.pasted import without_colour
from matcher.text.possessive import re

SECRET = "<secret>"

_ISSUED = r"""(?<![\w-])(?=[\w.-]{15})(?:
      gh[pousr]_\w{20,}+ | github_pat_\w{20,}+                              # GitHub
    | gl(?:pat|dt|ft|rt|soat|cbt|imt|ptt|agent|oas)-[\w-]{20,}+             # GitLab
    | GR1348941[\w-]{20,}+                                                  # its runners
    | hf_[A-Za-z0-9]{30,}+ | sk-[\w-]{20,}+                                 # model hubs and APIs
    | xox[abposr]-[\w-]{10,}+ | hooks\.slack\.com/services/[\w/]{20,}+      # Slack
    | (?:A[BKS]IA|ACCA|A3T[A-Z0-9])[A-Z0-9]{16}\b                           # AWS
    | AIza[\w-]{35} | ya29\.[\w-]{30,}+                                     # Google
    | pypi-[\w-]{40,}+ | npm_[A-Za-z0-9]{36} | AKC[A-Za-z0-9]{60,}+         # package hosts
    | [rs]k_live_\w{24,}+ | sq0csp-[\w-]{43}                                # Stripe, Square
    | SG\.[\w-]{22}\.[\w-]{43} | [0-9a-f]{32}-us\d{1,2}\b | SK[0-9a-f]{32}\b  # mail and SMS
    | (?:bot)?\d{8,10}:AA[\w-]{33} | [MNO][\w-]{23,25}\.[\w-]{6}\.[\w-]{27,38}(?![\w.])  # bots
    | tvmkb_[\w-]{30,}+ | eyJ[\w-]{8,}+\.[\w-]{8,}+(?:\.[\w-]*+)?           # ours, and JWT
    )"""
_KEY = re.compile(
    r"""(?P<begin>-----BEGIN\ [A-Z0-9\ ]{0,20}PRIVATE\ KEY(?:\ BLOCK)?-----)
    (?P<body>(?:(?!-----)[\s\S]){0,20000}+(?=-----END)
      |(?:(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]*+|[A-Za-z0-9+/=\s>]|\\n)*+)""",
    re.VERBOSE,
)
# In TVM a "pass" transforms a program, a "key" names a device and a "token" is often a word.
_PASSWORD = r"""(?i:passw(?:or)?d|passphrase|(?:db|sql|user|admin|root|smtp|proxy)_?(?:pass|pwd))
    |(?<!TVM)(?<!DISABLED)(?<!REQUIRED)(?<!OPT)(?<!IR)_PASS"""
_TOKEN = r"""(?i:(?<![eb]os_)(?<!pad_)(?<!unk_)(?<!sep_)(?<!cls_)(?<!mask_)(?<!stop_)(?<!max_)token
    |secret|(?:api|access|secret|private|account|client|auth)[_-]?key|credentials?|\bauth
    |(?<=[?&-])sig(?:nature)?(?==))"""
_KEY_NAMES = [
    f"{owner}{joint}key"
    for owner in ("api", "access", "private", "account", "client")
    for joint in ("", "_", "-")
]
_VALUE = r"""(?P<lead>(?:["']\]?|:\ str)?\ {0,8}(?:=(?!=)|:=?|=>)\ {0,8}|["'],\ ?(?=["'])|\ )
    (?:(?P<quote>["'])(?P<quoted>(?:\\.|(?!(?P=quote))[^\n\\]){1,500}+)(?P=quote)
      |(?P<open>["']?)(?P<bare>[^\s"'&,;()<>]{3,500}+)(?!\())"""
_REFERENCE = re.compile(r"\$[{(A-Z_]|\{\w*\}|<\w+>$|\*+$|(?:None|null|True|False|str)$|os\.environ")
_WORD_OF_CODE = re.compile(r"(?i)[a-z_.]*(?:passw(?:or)?d|token|secret|key)\]?")
_OPTION = re.compile(r"(?<![\w-])--?[\w-]*$")
_SETTER = re.compile(r"""(?:setdefault|putenv|setenv|getenv|environ\.get)\(["']\w*$""")


def _assigned(found: re.Match[str]) -> str:
    """Redact an assigned value, unless it looks like code or a parser's error message."""
    name, lead, value = found["name"], found["lead"], found["quoted"] or found["bare"]
    before = found.string[max(0, found.start() - 60) : found.start()]
    option = _OPTION.search(before) is not None
    random = len(value) >= 8 and re.search(r"\d", value) and re.search(r"[A-Za-z]", value)
    if _REFERENCE.match(value) or (found["bare"] and _WORD_OF_CODE.fullmatch(value)):
        secret = False
    elif lead == " ":
        secret = bool(random) or (option and not value.startswith("-") and not value.isupper())
    elif "," in lead:
        secret = _SETTER.search(before) is not None
    else:
        literal = found["quote"] and len(value) >= 6 and ("=" in lead or lead[0] in "\"'")
        in_url = "=" in lead and before.endswith(("?", "&"))
        setting = "=" in lead and name.isupper()
        password = re.search("(?i)pass|pwd", name)
        secret = bool(random or literal or option or in_url or setting or password)
    quote = found["quote"] or ""
    return f"{name}{lead}{quote or found['open']}{SECRET}{quote}" if secret else found[0]


def _key_body(found: re.Match[str]) -> str:
    return found["begin"] + re.sub(r"\S[^\r\n]*+", SECRET, found["body"])


@dataclass(frozen=True)
class _Rule:
    hints: tuple[str, ...]
    """The rule runs only on text that holds one of these, in any case."""
    pattern: re.Pattern[str]
    replacement: str | Callable[[re.Match[str]], str]


_RULES = (
    _Rule(("private key",), _KEY, _key_body),
    _Rule(("://",), re.compile(r"://(?!git@)[^\s/@\"']{1,300}+@"), f"://{SECRET}@"),
    _Rule(
        ("bearer ", "authorization"),
        re.compile(r"((?i:authorization)[\"']?: ?[\"']?(?:\w{1,10} )?|[Bb]earer )[\w.~+/=-]{12,}+"),
        rf"\1{SECRET}",
    ),
    _Rule(("",), re.compile(_ISSUED, re.VERBOSE), SECRET),
    _Rule(
        ("curl ", "sshpass "),
        re.compile(
            r"""((?<!\S)(?:-[uU]\ ?|--(?:proxy-)?user[\ =])(?=["']?[^\s:"']{1,100}+:)
            |sshpass\ -p\ ?)
            (?:"[^"\n]{1,300}+"|'[^'\n]{1,300}+'|[^\s"']++)""",
            re.VERBOSE,
        ),
        rf"\1{SECRET}",
    ),
    _Rule(
        ("pass", "pwd"),
        re.compile(rf"(?P<name>{_PASSWORD}){_VALUE}", re.VERBOSE),
        _assigned,
    ),
    _Rule(
        ("token", "secret", "credential", "auth", "sig=", "signature=", *_KEY_NAMES),
        re.compile(rf"(?P<name>{_TOKEN}){_VALUE}", re.VERBOSE),
        _assigned,
    ),
    _Rule(
        ("_key",),
        re.compile(
            r"""(_KEY["']?\]?\ ?[=:]\ ?["']?)(?=[A-Za-z+/]{0,80}+\d)[A-Za-z0-9+/=]{24,}+""",
            re.VERBOSE,
        ),
        rf"\1{SECRET}",
    ),
)


def without_secrets(text: str) -> str:
    """The text with ``<secret>`` in place of each, and without the colour codes that hide them."""
    text = without_colour(text)
    lowered = text.lower()
    for rule in _RULES:
        if any(hint in lowered for hint in rule.hints):
            text = rule.pattern.sub(rule.replacement, text)
    return text

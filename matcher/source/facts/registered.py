"""Global functions and type keys that were not found: who registers them, and what became of them.

A name that the table lacks gets no fact. It may be another project's, or made at run time.
"""

import re
from collections.abc import Iterator

from matcher.source.extract.records import module_name
from matcher.source.facts.fact import Fact, Subject, short
from matcher.source.names.table import NameRecord

_NAME = r"""['"`‘’“”{]?(\w(?:[\w.]*\w)?)"""
_LOADERS = ("module.loadbinary_", "runtime.module.loadbinary_", "ffi.Module.load_from_bytes.")
# Each message form, the prefixes that turn its name into a global function's, and whether a
# compiled model requests it.
_FUNCTIONS = [
    (re.compile(form.replace("NAME", _NAME)), prefixes, by_model)
    for form, prefixes, by_model in (
        (r"Cannot find PackedFunc NAME", ("",), True),
        (r"Cannot find ffi::Function NAME", ("",), True),
        (r"Cannot find function NAME\W* in the imported modules", ("",), True),
        (r"Binary was created using NAME", _LOADERS, True),
        (r"Loader of NAME", _LOADERS, True),
        (
            r"Cannot find (?:global )?function:? NAME(?![\w.]|\W* in (?:the )?(?:exec|mod))",
            ("",),
            False,
        ),
        (r"Cannot find (?:global )?function:? NAME\.(?!\w)", ("",), False),
        (r"Function NAME\W* (?:is )?not found", ("",), False),
        (r"Device API NAME is not enabled", ("device_api.",), False),
        (r"Target NAME is not enabled", ("codegen.build_", "target.build."), False),
        (r"\b(target\.build\.\w+) is not enabled", ("",), False),
    )
]  # fmt: skip
_MEMBER = re.compile(rf"module {_NAME}\W* has no attribute {_NAME}")
_TYPES = [
    re.compile(form.replace("NAME", _NAME))
    for form in (
        r"Cannot find (?:object )?type(?: index for| key)?:? NAME",
        r"(?:^|: )NAME is not registered via",
        r"[Tt]ype key NAME\W* (?:is )?not (?:found|registered)",
    )
]


def registered_facts(subject: Subject) -> Iterator[Fact]:
    """Facts about the global function or type key that the message says is missing."""
    entry, by_model = _missing(subject)
    return _facts(subject, entry, by_model) if entry else iter(())


def is_only_in_other_releases(subject: Subject) -> bool:
    """Whether the missing name is only in releases other than the user's."""
    entry, _ = _missing(subject)
    if entry is None or not subject.lacks(entry.releases, subject.table.releases):
        return False
    # We may lack the newest release's C++, but a name that was removed before it is still gone.
    read = subject.table.with_cpp
    return subject.lacks(entry.releases, read) or read[-1] not in entry.releases


def _missing(subject: Subject) -> tuple[NameRecord | None, bool]:
    """The name, and whether a model asks for it."""
    message, table = subject.error.message[:600], subject.table
    for form, prefixes, by_model in _FUNCTIONS:
        if found := form.search(message):
            entries = [e for each in prefixes for e in table.look_up(each + found[1], "function")]
            return _likeliest(subject, entries), by_model
    if found := _MEMBER.search(message):
        spans = [span for entry in table.look_up(found[1], "binding") for span in entry.spans]
        names = dict.fromkeys(f"{span.detail}.{found[2]}" for span in spans)
        entries = [entry for name in names for entry in table.look_up(name, "function")]
    else:
        keys = (found[1] for form in _TYPES if (found := form.search(message)))
        entries = list(table.look_up(next(keys, ""), "type"))
    return _likeliest(subject, entries), False


def _likeliest(subject: Subject, entries: list[NameRecord]) -> NameRecord | None:
    """Choose among a function's names, given oldest first: the log's, the user's or the newest."""
    return max(
        reversed(entries),
        key=lambda e: (e.name in subject.error.message, bool(subject.span_of(e))),
        default=None,
    )


def _facts(subject: Subject, entry: NameRecord, by_model: bool) -> Iterator[Fact]:
    table, name = subject.table, entry.name
    lacks = subject.lacks(entry.releases, table.with_cpp)
    proof, when = table.proof(entry.spans[0]), subject.when(entry, table.with_cpp)
    if entry.kind == "type":
        yield Fact("type", f"TVM has the type key `{name}` {when}.", proof)
    else:
        yield Fact("function", f"TVM registers the global function `{name}` {when}.", proof)
    yield from subject.renaming(entry, "name")
    dropped = table.with_cpp[-1] not in entry.releases
    span = subject.span_of(entry) or entry.spans[-1]
    release = subject.release_among(span.releases)
    if span.detail and not lacks:
        options = re.sub(r"USE_\w+", r"`\g<0>`", span.detail)
        text = (
            f"In {short(release)}, `{name}` is in `{span.path}`, which is compiled only when "
            f"CMake is given {options}."
        )
        yield Fact("option", text, table.url(release, span.path))
    elif span.path.endswith(".py") and entry.kind == "function" and not lacks:
        text = (
            f"In {short(release)}, `{name}` is registered by Python, in `{module_name(span.path)}`."
        )
        yield Fact("function", text, table.url(release, span.path))
    elif by_model and (lacks or (dropped and not subject.user_releases)):
        text = (
            f"It is the compiled model that asks for `{name}`, which points to a model built by "
            "one release and run by another. Build and run it with the same one."
        )
        yield Fact("mismatch", text, proof)

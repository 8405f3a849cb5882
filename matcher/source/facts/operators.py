"""Which releases of an importer have the operators that it refused."""

import re
from collections.abc import Iterator, Sequence

from matcher.source.extract.operators import FORMATS, MENTIONED, importer_of
from matcher.source.facts.fact import Fact, Subject, listed, short
from matcher.source.names.table import NameRecord

_MOST_OPERATORS = 30
_FAMILIES = {"relay": "Relay", "relax": "Relax", "nnvm": "NNVM"}
_LIST = re.compile(
    r"following\s+operators\s+are\s+not\s+(?:implemented|supported\s+(?:for|in)\s+frontend"
    r"\s+(?P<format>\w+)):\s*(?P<names>[\[{][^\]}]*|set\(\[[^\]]*|.*)"
    r"|Unsupported (?P<torch>function|module|method) (?:types?|target) (?P<called>\[[^\]]*|.*)"
)
_ONE = re.compile(
    r"Operator:? ['\"]?(?P<name>[\w.:]+)['\"]? (?:is )?not (?:implemented|supported)"
    r"(?: (?:for|in) frontend (?P<format>\w+))?"
)
_ITEM = re.compile(r"""\s*u?['"‘’“”`]?([A-Za-z_][\w.:]*\w|\w)['"‘’“”`]?\.?\s*""")


def operator_facts(subject: Subject) -> Iterator[Fact]:
    """A fact for each operator that the message names."""
    message = subject.error.message[:4000]
    if found := _LIST.search(message):
        names = _names(found["names"] or found["called"] or "")
        formats = _formats(found["format"], bool(found["torch"]), names)
    elif found := _ONE.search(message):
        names, formats = [found["name"]], _formats(found["format"], False, [])
    else:
        return
    importers, others = _importers(subject, formats)
    for name in names[:_MOST_OPERATORS]:
        entries = {entry.importer: entry for entry in subject.table.look_up(name, "operator")}
        having = [entries[each.name] for each in importers if each.name in entries]
        for entry in having:
            yield from _has(subject, entry)
        # A message about one operator is also raised for a mode of one, such as an activation.
        if importers and not having and found.re is _LIST:
            yield _never(subject, name, importers)
        if not having:
            for entry in (entries[each.name] for each in others if each.name in entries):
                yield from _has(subject, entry)


def _names(text: str) -> list[str]:
    """The operators of a printed list, set or class. A name that was cut off is left out."""
    if found := re.match(r"<class .([\w.]+).>", text):
        return [found[1].rpartition(".")[2]] if found[1].startswith("torch.nn.") else []
    items = text.removeprefix("set(").lstrip("[{").split(",")
    whole = (item for item in items if sum(map(item.count, "'\"‘’“”")) != 1)
    return list(dict.fromkeys(found[1] for item in whole if (found := _ITEM.fullmatch(item))))


def _formats(stated: str | None, torch: bool, names: Sequence[str]) -> list[str]:
    """The model formats whose importers print such a message; empty if any of them may."""
    if stated:
        return [key for key, title in FORMATS.items() if title.lower() == stated.lower()] or ["?"]
    if torch:
        return ["export"] if any("." in name for name in names) else ["fx", "export"]
    if any("::" in name for name in names):
        return ["pytorch"]
    return ["tensorflow", "keras"] if names else []


def _importers(
    subject: Subject, formats: Sequence[str]
) -> tuple[list[NameRecord], list[NameRecord]]:
    """The importers that may have refused, and the others that read the same format."""
    paths = (frame.file.replace("\\", "/") for frame in reversed(subject.error.frames))
    framed = next(filter(None, map(importer_of, paths)), "")
    if framed and (not formats or framed.partition("/")[2] in formats):
        formats = [framed.partition("/")[2]]
    names = [f"{family}/{each}" for each in formats for family in ("relay", "relax")]
    entries = [entry for name in names for entry in subject.table.look_up(name, "importer")]
    if framed.partition("/")[2] in formats:
        own = list(subject.table.look_up(framed, "importer"))
    else:
        own = [entry for entry in entries if subject.span_of(entry)] or entries
    return own, [entry for entry in entries if entry not in own]


def _title(importer: str) -> str:
    """``relay/onnx`` is "Relay's ONNX importer"."""
    family, _, name = importer.partition("/")
    return f"{_FAMILIES[family]}'s {FORMATS[name]} importer"


def _has(subject: Subject, entry: NameRecord) -> Iterator[Fact]:
    if any(span.detail == MENTIONED for span in entry.spans):
        return  # Some release handles it outside its table, so its releases are not known.
    text = f"{_title(entry.importer)} has `{entry.name}` {subject.when(entry)}"
    having = [each in entry.releases for each in subject.user_releases]
    if "dev" in (subject.version or "") and any(having) and not all(having):
        text += f"; you have {subject.yours}, which may lack it"
    yield Fact("operator", f"{text}.", subject.table.proof(entry.spans[0]))


def _never(subject: Subject, name: str, importers: Sequence[NameRecord]) -> Fact:
    table = subject.table
    newest = max(importers, key=lambda entry: table.releases.index(entry.releases[-1]))
    text = (
        f"No release up to {short(table.releases[-1])} has a converter for `{name}` in "
        f"{listed([_title(entry.name) for entry in importers], 'or')}."
    )
    if any(entry.name == "relax/export" for entry in importers):
        text += " From 0.23 on it may need none, as `from_exported_program` decomposes operators."
    return Fact("operator", text, table.url(newest.releases[-1], newest.spans[-1].path))

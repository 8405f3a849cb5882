"""What a name is called in a later release: from the written renames, then from TVM's history.

``renames.toml`` holds what people have checked, and how best to spell it. The table of names
covers the rest, but only its sure moves are followed. A name is given only if the release has it.
"""

import re
from dataclasses import dataclass
from functools import cache, lru_cache

from matcher.releases import MajorMinor, release_named
from matcher.source.names.dotted import is_tvm, is_under, prefixes
from matcher.source.names.renames import FFI_NAMES, REMOVED, name_in
from matcher.source.names.table import DYNAMIC_MODULE, MODULE, bundled

OLDEST_TARGET = (0, 7)
# From 0.24, tvm.script forwards to each dialect's own package when it is asked.
_FORWARDED = re.compile(r"tvm\.script\.(?:(parser|ir_builder)\.)?(tirx|relax)(?=\.|$)")
_SERVED = re.compile(r"tvm\.script\.(ir|ir_module|from_source)(\.|$)")
_FORWARDS_FROM = (0, 24)


@dataclass(frozen=True)
class Successor:
    name: str
    """What to write. It is the old name if the release has that, or has no sure successor."""
    gone: str = ""
    """If there is no sure successor: the part of the name that is missing."""
    reason: str = ""
    case: str = ""
    module: str = ""
    """The submodule to import for it, if `import tvm` is not known to load that."""


@cache
def known_releases() -> dict[MajorMinor, str]:
    return {((r := release_named(name)).major, r.minor): name for name in bundled().releases}


@lru_cache(maxsize=8192)
def successor_of(name: str, release: MajorMinor) -> Successor:
    """What a name is called in a release. A release newer than the table counts as its newest."""
    release = max((each for each in known_releases() if each <= release), default=OLDEST_TARGET)
    if not is_tvm(name) or is_under(name, "tvm_ffi"):
        return Successor(name)
    if new := _sure_name(name, release):
        modules = [s for s in prefixes(new)[2:] if (n := bundled().python(s)) and n.is_module]
        is_checked = new in (name, name_in(release, name)) or is_under(new, "tvm.script")
        return Successor(new, module=modules[-1] if modules and not is_checked else "")
    if has_name(name, release) is None:
        return Successor(name)
    gone = next(start for start in prefixes(name) if not _sure_name(start, release))
    reason = "This release has no such name."
    spellings = (gone, _unforwarded(gone), name_in(release, gone))
    if record := next(filter(None, map(bundled().python, spellings)), None):
        first, last = release_named(record.releases[0]), release_named(record.releases[-1])
        is_new = first.release[:2] > release
        reason = f"TVM {last.short} was the last to have it."
        reason = f"It is new in TVM {first.short}." if is_new else reason
    case = next((slug for old, slug in REMOVED.items() if is_under(name, old)), "")
    for guess, _ in () if case else _moved_to(name, release)[:1]:
        reason += f" `{guess}` may be its successor, but that is a guess."
    return Successor(name, gone, reason, case)


def takes_keyword(function: str, keyword: str, release: MajorMinor) -> bool:
    """Whether some function with this last name has such a parameter in the release."""
    records = bundled().ending_in(function.rpartition(".")[2], "signature")
    spans = (record.span_in([known_releases().get(release, "")]) for record in records)
    return any(span and keyword in re.findall(r"\w+", span.detail) for span in spans)


def _sure_name(name: str, release: MajorMinor) -> str:
    for each in (name, name_in(release, name)):
        if has_name(each, release):
            return each
    if any(is_under(name, old) and not has_name(old, release) for old in REMOVED):
        return ""  # A function of the same name in Relax does not make Relay code work.
    sure = next((end for end, is_sure in _moved_to(name, release) if is_sure), "")
    # TVMScript's names are written as people import them.
    usual = re.sub(
        r"^tvm\.(tirx|relax)\.script(?=\.|$)(?!\.builder|\.parser)", r"tvm.script.\1", sure
    )
    return usual if usual and has_name(usual, release) else sure


def has_name(name: str, release: MajorMinor) -> bool | None:
    """Whether the release has the name; None if unknown, as for a private or a dynamic name."""
    if not is_under(name, "tvm"):
        without_member = re.sub(r"(\.[A-Z]\w*)\..*", r"\1", name)
        return name == "tvm_ffi" or without_member in FFI_NAMES or is_under(name, "builtins")
    if release >= _FORWARDS_FROM:
        if _SERVED.match(name):
            return True
        name = _unforwarded(name)
    detail = MODULE
    for start in prefixes(name):
        if not (records := bundled().look_up(start, "python")):
            is_hidden = detail == DYNAMIC_MODULE or start.rpartition(".")[2].startswith("_")
            return None if is_hidden else False
        span = records[0].span_in([known_releases()[release]])
        if span is None:
            return False
        if (detail := span.detail) not in (MODULE, DYNAMIC_MODULE):
            break  # The table does not list the members of a class.
    return True


def _moved_to(name: str, release: MajorMinor) -> list[tuple[str, bool]]:
    """The names in the release to which TVM's moves lead, and whether every move was sure."""
    found = []
    for end in (name, name_in(release, name)):
        is_sure, seen = True, set()
        while not has_name(end, release) and end not in seen:
            seen.add(end)
            known = next(filter(None, map(bundled().python, reversed(prefixes(end)))), None)
            if (
                not (known and known.move)
                or release_named(known.move.release).release[:2] > release
            ):
                break
            rest = end.removeprefix(known.name)
            if rest and has_name(known.name, release):
                break  # The module is still there, and lacks this member.
            # If a module's members moved to several places, the member that is used decides.
            is_sure &= known.move.sure or (known.is_module and not rest)
            is_function = not known.is_module and known.name.rpartition(".")[2].islower()
            is_sure &= not (is_function and rest)  # A function has no members.
            end = name_in(release, known.move.to + rest)
        found += [(end, is_sure)] if has_name(end, release) else []
    return found


def _unforwarded(name: str) -> str:
    parts = {"parser": ".parser", "ir_builder": ".builder", None: ""}
    return _FORWARDED.sub(lambda found: f"tvm.{found[2]}.script{parts[found[1]]}", name)

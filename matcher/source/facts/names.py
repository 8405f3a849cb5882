"""A Python name that is missing: the releases that have it, and where it went."""

from collections.abc import Iterator

from matcher.releases import release_named
from matcher.source.checkouts import FFI_FOLDER
from matcher.source.facts.fact import Fact, Subject, listed_names, short
from matcher.source.names.dotted import is_under, parent, prefixes
from matcher.source.names.missing import Moved
from matcher.source.names.successors import successor_of


def name_facts(subject: Subject, has_advice: bool) -> Iterator[Fact]:
    """``has_advice`` means that another fact already says what to write instead."""
    table, moved = subject.table, subject.moved
    if moved is None:
        return
    entry = table.python(moved.name)
    if entry is None:
        yield from () if has_advice else _unknown(subject, moved)
        return
    is_gone = moved.your_release not in ("has it", "too old")
    successors = list(_checked_rename(subject, moved) or _moves(subject, moved)) if is_gone else []
    text = f"TVM has `{entry.name}` {subject.when(entry)}."
    if moved.your_release == "has it" or not (moved.your_release or moved.dropped):
        text += f" {_if_it_is_there(moved)}"
    elif is_gone and moved.dropped and not (successors or has_advice):
        text += " No successor was found."
    yield Fact("name", text, table.url(entry.releases[-1], entry.spans[-1].path))
    yield from successors


def _unknown(subject: Subject, moved: Moved) -> Iterator[Fact]:
    table = subject.table
    module = table.python(parent(moved.name))
    if module and "._" not in moved.name:  # TVM makes many private names at run time.
        text = f"No release up to {short(table.releases[-1])} has `{moved.name}`."
        if moved.namesakes and subject.user_releases:
            text += f" Yours has {listed_names(moved.namesakes)}."
        yield Fact("name", text, table.url(module.releases[-1], module.spans[-1].path))


def _checked_rename(subject: Subject, moved: Moved) -> list[Fact]:
    """The name that `tvmkb port` writes, unless the table's moves lead there too."""
    table = subject.table
    release = (subject.user_releases or table.releases[::-1])[0]
    number = release_named(release)
    new = successor_of(moved.name, (number.major, number.minor)).name
    if new in (moved.name, *(move.to for move in moved.successors[-1:])):
        return []
    records = filter(None, map(table.python, reversed(prefixes(new))))
    path = next((s.path for r in records if (s := r.span_in([release])) and s.path), "")
    if is_under(new, "tvm_ffi"):
        path = f"{FFI_FOLDER}python/tvm_ffi/__init__.py"
    text = f"In {short(release)}, write `{new.removeprefix('builtins.')}`."
    return [Fact("name", text, table.url(release, path or "python/tvm/__init__.py"))]


def _if_it_is_there(moved: Moved) -> str:
    start = "Your release has it, so" if moved.your_release else "If yours is one of these,"
    if moved.is_module:
        start += f" it may only need `import {moved.name}`. Otherwise"
    return f"{start} check that `tvm.__file__` is the installation that you expect."


def _moves(subject: Subject, moved: Moved) -> Iterator[Fact]:
    table, name = subject.table, moved.name
    for move in moved.successors:
        if (successor := table.python(move.to)) and (span := successor.span_in([move.release])):
            if move.basis == "members":
                change = f"many members of `{name}` went to"
            else:
                change = f"`{name}` {'gave' if move.sure else 'probably gave'} way to"
            text = f"In {short(move.release)}, {change} `{move.to}`."
            if move is moved.successors[-1] and moved.successor_dropped:
                text += f" That is gone too in {short(moved.successor_dropped)}."
            yield Fact("name", text, table.url(move.release, span.path))
        name = move.to

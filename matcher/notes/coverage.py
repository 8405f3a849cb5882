"""The work that a new TVM release brings: places without a note, and notes to review."""

from collections.abc import Iterator

from matcher.notes.library import Library
from matcher.notes.reading import Note
from matcher.source.messages.functions import Function


def raising(library: Library, releases: set[str]) -> Iterator[Function]:
    """The functions that can raise an error in one of these releases."""
    for function in library.index.functions.at.values():
        if not releases.isdisjoint(function.releases):
            sites = map(library.index.site, function.sites)
            if any(site.kind != "log" and site.releases & releases for site in sites):
                yield function


def changed(library: Library, releases: set[str]) -> Iterator[tuple[Note, list[str]]]:
    """Each function's note, with the messages that these releases added since it was read."""
    index = library.index
    order = list(index.releases)
    for note in library.notes:
        read = library.releases_read(note)
        since = max(map(order.index, read), default=-1)
        later = releases.intersection(order[since + 1 :])
        if not (note.function and later):
            continue
        functions = index.functions.history((note.path, note.function))
        history = {each.address for each in functions}
        if any(library.function_note(f.address) != note for f in functions if not f.successor):
            continue  # A later note has taken its place.
        added = []
        for site in library.sites(note):
            here = {r for p in site.places if (p.path, p.function) in history for r in p.releases}
            if here & later and not here & read:
                added.append(site.printed)
        if added:
            yield note, added

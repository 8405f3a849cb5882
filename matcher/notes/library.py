"""Find the note for a place, even if its function or message has moved since."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from matcher.notes.reading import Note, Notes
from matcher.releases import release_named, series_of
from matcher.source.messages.functions import Address, Function
from matcher.source.messages.index import SourceIndex
from matcher.source.messages.sites import ErrorSite, Place, is_macro

_ADDRESS = re.compile(r"(.+?\.\w+)(?:/(.*))?")
_WORD = re.compile(r"[a-z]{2,}")
_FFI_RELEASE = re.compile(r"tvm-ffi \d+(?:\.\d+)+")


@dataclass(frozen=True)
class Library:
    """The notes, and the index whose places they explain."""

    notes: Notes
    index: SourceIndex

    def function_note(self, address: Address) -> Note | None:
        history = self.index.functions.history(address)
        return self._first([address, *(each.address for each in history)]) if address[1] else None

    def file_note(self, address: Address) -> Note | None:
        """The note for a file. A function that moved gets the note of its current file."""
        functions = self.index.functions
        moved_to = [each.path for each in functions.history(address) if not each.successor]
        earlier = [each.path for each in functions.history(address)]
        paths = [*moved_to, *functions.file_history(address[0]), *earlier]
        return self._first((path, "") for path in paths)

    def note(self, address: Address) -> Note | None:
        return self.function_note(address) or self.file_note(address)

    def named(self, address: str) -> Note | None:
        """The note for ``path`` or ``path/function``, also where that is an earlier address."""
        found = _ADDRESS.fullmatch(address)
        if found is None:
            return None
        path, function = found[1], found[2] or ""
        known = not function or (path, function) in self.index.functions.at
        note = self.notes.at(path, function) or (self.note((path, function)) if known else None)
        only = list(self.notes.in_file(path).values())
        return note or (only[0] if len(only) == 1 and not function else None)

    def functions(self, note: Note) -> list[Function]:
        """The note's function at each of its addresses; for a file's note, the file's functions."""
        functions = self.index.functions
        if note.function:
            return functions.history((note.path, note.function))
        own = functions.in_file.get(note.path, ())
        return [each for function in own for each in functions.history(function.address)]

    def releases(self, note: Note) -> set[str]:
        return {name for function in self.functions(note) for name in function.releases}

    def sites(self, note: Note) -> list[ErrorSite]:
        """The sites that the note is shown for.

        A file's note covers the functions without a note.
        """
        functions = self.functions(note)
        served = [f for f in functions if note.function or not self.function_note(f.address)]
        return [self.index.site(n) for n in sorted({n for each in served for n in each.sites})]

    def message_note(self, family: list[ErrorSite], place: Place) -> Note | None:
        """The note for a statement, even if it moved to another function.

        ``family`` holds its wordings.
        """
        own = self.function_note((place.path, place.function))
        if own and self.was_read(own, family):
            return own
        places = [each for site in family for each in site.places]
        last = max((each.releases[-1] for each in places), key=release_named)
        homes = {(each.path, each.function) for each in places if last in each.releases}
        started = {e.function for e in places if place.releases[-1] in e.releases}
        other = self.function_note(*homes) if len(homes) == len(started) == 1 else None
        if other and self.was_read(other, family):
            return other
        # The lead text of a note with parts is general. Any other note covers only its own
        # messages.
        is_general = own and (own.parts or is_macro(place.function, place.path))
        return own if own and (is_general or self._resembles(own, family[0])) else None

    def _resembles(self, note: Note, site: ErrorSite) -> bool:
        """Whether most of a statement's words are in the statements that the note was read for."""
        read = self.releases_read(note)
        theirs = " ".join(each.printed for each in self.sites(note) if each.releases & read)
        words = set(_WORD.findall(f"{site.condition} {site.text}".lower()))
        return 2 * len(words & set(_WORD.findall(theirs.lower()))) >= len(words)

    def was_read(self, note: Note, family: list[ErrorSite]) -> bool:
        """Whether the statement was in the note's function when that was read."""
        read = self.releases_read(note)
        return any(
            (place.path, place.function) == (note.path, note.function)
            and not read.isdisjoint(place.releases)
            for site in family
            for place in site.places
        )

    def releases_read(self, note: Note) -> set[str]:
        """The indexed releases that a note's ``read:`` line names."""
        releases = self.index.releases
        if any(map(_FFI_RELEASE.fullmatch, note.read_in)):
            newest = max(map(series_of, releases))  # The index has tvm-ffi by TVM's releases.
            return {name for name in releases if series_of(name) == newest}
        read = set(map(series_of, note.read_in))
        return {name for name in releases if series_of(name) in read}

    def _first(self, addresses: Iterable[Address]) -> Note | None:
        return next(filter(None, (self.notes.at(*address) for address in addresses)), None)

"""Choose a note when the error may come from several places."""

import re
from collections.abc import Iterator, Sequence
from statistics import fmean

from matcher.notes.library import Library
from matcher.notes.reading import Note
from matcher.source.messages.functions import Address

Option = tuple[Address, Note | None]
"""A place, and its function's own note."""

_LEAST_AGREEMENT = 0.25
_LONG_WORD = re.compile(r"\w{5,}")
_NAME_PART = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}(?![a-z])|x86")
_IN_ANY_NAME = {
    "src", "include", "python", "tvm", "runtime", "get", "set", "from", "check", "visit", "impl",
    "expr", "node", "load", "create", "make", "type", "call", "func", "convert", "module", "ffi",
}  # fmt: skip


def common_note(library: Library, options: Sequence[Option]) -> Note | None:
    """The note that all the places share: that of their function, or else of their file."""
    own = {note for _, note in options}
    own -= {note for note in own if note and not own.isdisjoint(_later_notes(library, note))}
    if len(own) == 1 and None not in own:
        return own.pop()
    files = {library.file_note((n.path, n.function) if n else at) for at, n in options}
    return files.pop() if len(files) == 1 else None


def _later_notes(library: Library, note: Note) -> Iterator[Note]:
    """The notes at the later addresses of a function that moved. The newest replaces the others."""
    function = library.index.functions.at.get((note.path, note.function))
    while function and function.successor:
        function = library.index.functions.at[function.successor]
        if later := library.notes.at(*function.address):
            yield later


def neutral_note(options: Sequence[Option]) -> Note | None:
    """A note for copies of one statement in several places, if one is valid for all of them.

    It must agree with the other notes, and name nothing that is specific to its own place. So the
    PyTorch importer's note is not given for a message that the Keras importer has too.
    """
    places = [(note.path, note.function) if note else at for at, note in options]
    in_all = set.intersection(*map(_name_parts, places))
    words = {note: set(_LONG_WORD.findall(note.whole_text.lower())) for _, note in options if note}

    def agreement(note: Note) -> float:
        own, others = words[note], [theirs for each, theirs in words.items() if each != note]
        return fmean([len(own & each) / min(len(own), len(each)) for each in others if each] or [1])

    for note in sorted(filter(words.get, words), key=agreement, reverse=True):
        own = _name_parts((note.path, note.function)) - in_all - _IN_ANY_NAME
        is_neutral = not any(re.search(rf"(?i)\b{part}", note.whole_text) for part in own)
        if is_neutral and agreement(note) >= _LEAST_AGREEMENT:
            return note
    return None


def _name_parts(place: Address) -> set[str]:
    return {part.lower() for part in _NAME_PART.findall(" ".join(place))}

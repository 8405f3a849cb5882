"""Check every place, name, flag and release in the notes against TVM's source."""

import re
from collections.abc import Collection, Iterator

from matcher.casefiles.values import VALUE
from matcher.notes.library import Library
from matcher.notes.reading import Note, NoteError
from matcher.releases import in_words
from matcher.source.facts.fact import short
from matcher.source.messages.words import FLAG, WORD, bundled_words
from matcher.source.names.mentions import DOTTED, is_python_name
from matcher.text.templates import occurs

_CODE = re.compile(r"`([^`]+)`")
_RELEASE = re.compile(r"(?i)\b(?:tvm|releases?|in|from|since|before|until|up to) (0(?:\.\d+){1,2})")
_OTHER_RELEASES = re.compile(r"(?i)\b0\.\d|\b(?:new|old)e(?:r|st)\b|earlier|later|recent|renamed")
_READERS_OWN = re.compile(r"[\w.]*\b(?:my|My|MY)\w+")
"""An example of a name that the reader chose, such as ``my_pass``."""


def faults(library: Library, other_names: Collection[str] = ()) -> Iterator[str]:
    """One line for each fault.

    ``other_names`` are other tools' names and messages, which TVM lacks.
    """
    for path in library.notes.paths:
        try:
            notes = library.notes.in_file(path)
        except NoteError as error:
            yield str(error)
            continue
        for note in notes.values():
            found = [*_place(library, note, other_names), *_names(library, note, other_names)]
            for fault in dict.fromkeys(found):
                yield f"{path}.md: {note.function or 'the file note'}: {fault}"


def _place(library: Library, note: Note, others: Collection[str]) -> Iterator[str]:
    if not (having := library.releases(note)):
        yield "the index has no such place."
    elif having.isdisjoint(library.releases_read(note)):
        yield f"{', '.join(note.read_in)} does not have this place."
    for name in _RELEASE.findall(note.whole_text):
        if not any(name in (r, short(r), f"{short(r)}.0") for r in library.index.releases):
            yield f"TVM has no release {name}."
    written = [site.printed for site in library.sites(note)]
    for part in note.parts:
        if part.heading not in others and not any(occurs(part.heading, text) for text in written):
            yield f'no message or condition has the words "{part.heading}".'
    for heading, text in [("", note.text), *((part.heading, part.text) for part in note.parts)]:
        for name, _ in VALUE.findall(text):
            if f"<*{name}>" not in heading:
                yield f"no heading gives the value {name}."


def _names(library: Library, note: Note, other_names: Collection[str]) -> Iterator[str]:
    """Check that each name exists in a release that has the note's place.

    If the note mentions other releases, any release counts.
    """
    order, words = list(library.index.releases), bundled_words()
    allowed = set(order) if _OTHER_RELEASES.search(note.whole_text) else library.releases(note)
    mask = library.index.mask(allowed)
    where = in_words(allowed, order) or "any release"
    for code in _CODE.findall(VALUE.sub("", note.whole_text)):
        code = _READERS_OWN.sub("", code)
        for name in DOTTED.findall(code):
            if not (
                words.get(name, 0) & mask or name in other_names or is_python_name(name, allowed)
            ):
                yield f"`{name}` is not a name in {where}."
        for word in FLAG.findall(code) + WORD.findall(FLAG.sub("", code)):
            if not (words.get(word, 0) & mask or word in other_names):
                yield f"`{word}` is not in the source of {where}."

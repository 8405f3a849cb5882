"""Explain an error: find the note for the place that raised it, and fill in the log's values."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from matcher.answer import Explanation
from matcher.casefiles.values import in_markdown
from matcher.logs.types import LoggedError
from matcher.notes.frames import is_plumbing_file, last_frame
from matcher.notes.library import Library
from matcher.notes.reading import Note, Part
from matcher.notes.several_places import common_note, neutral_note
from matcher.releases import is_tip, release_named, series_of
from matcher.source.facts.fact import short
from matcher.source.facts.frames import is_pythons_own
from matcher.source.facts.members import mistaken_module_member
from matcher.source.messages.components import affinity
from matcher.source.messages.patterns import tight
from matcher.source.messages.placing import Placing, Spot, in_releases
from matcher.source.messages.sites import ErrorSite
from matcher.source.names.missing import missing_name
from matcher.text.masking import VARIABLE
from matcher.text.normalising import NormalisedText
from matcher.text.templates import occurs
from matcher.text.values import values_in

_LONGEST_MESSAGE = 2000
_FEWEST_WORDS = 20
_FEW_MESSAGES = 3
"""A file's note that stands for more messages than this cannot tell the cause of one."""
_FEWEST_LETTERS = 12
_TELLING_LETTERS = 24
"""Statements that share so many letters are copies, and have the same cause."""
_OLDEST_IN_USE = series_of("0.19")
"""If the release is unknown, places that were removed before this release rank lower."""
_NAMES_ITS_CALL = re.compile(r"(?i)argument|when calling|in function")
"""The FFI's check of a call's arguments says which call it was, so its own note is the best."""


@dataclass(frozen=True)
class ChosenNote:
    note: Note
    part: Part | None = None
    before: str = ""
    after: str = ""
    """Text that is added around the note, on how it relates to this log."""
    is_background: bool = False
    """True if the note's causes are those of other errors, so that only its opening is told."""


def explain(library: Library, error: LoggedError, placing: Placing) -> Explanation | None:
    """Explain an error. Returns None if several places are possible and they share no note."""
    found = find_note(library, error, placing)
    if found is None:
        return None
    note, part = found.note, found.part
    message = NormalisedText(error.message[:_LONGEST_MESSAGE])
    values = values_in(part.heading, message, _LONGEST_MESSAGE) if part else {}
    lead = note.opening if found.is_background else note.text
    told = [in_markdown(text, values) for text in (lead, part.text if part else "")]
    return Explanation(
        text="\n\n".join(filter(None, [found.before, *told, found.after])),
        blame=note.blame,
        scope="message" if part else "function" if note.function else "file",
        url=note.url,
        read_in=note.read_in,
        is_background=found.is_background,
    )


def find_note(library: Library, error: LoggedError, placing: Placing) -> ChosenNote | None:
    if mistaken_module_member(error):
        return None  # A fact names the mistake. The place that failed is not its cause.
    own = _by_message(library, error, placing) if placing.claims and not placing.unread else None
    plumbing = all(map(is_plumbing_file, placing.paths))
    if error.kind == "crash" and plumbing:
        return _by_frame(library, error, "A crash has no message of its own.") or own
    if not placing.claims:
        if is_pythons_own(error):
            return _by_frame(library, error, "Python raised this error, not a check of TVM's.")
        return None
    if plumbing and not _NAMES_ITS_CALL.search(error.message[:_LONGEST_MESSAGE]):
        reason = "The check that failed is in a helper that all of TVM uses."
        return _by_frame(library, error, reason, native=True) or own
    return own


def _by_frame(
    library: Library, error: LoggedError, reason: str, native: bool = False
) -> ChosenNote | None:
    # A failed import is about the installation, whichever of TVM's files asked for it.
    if error.type in ("ImportError", "ModuleNotFoundError") or missing_name(error):
        return None
    addresses = last_frame(error, library.index.functions, native)
    note = common_note(library, [(at, library.function_note(at)) for at in addresses])
    note = note and _standing_alone(library, note)
    if note is None:
        return None
    about = f"`{note.function}`" if note.function else f"`{note.path}`"
    before = f"{reason} The backtrace leads to {about}."
    if error.kind == "crash" or not note.function:
        return ChosenNote(note, before=before, is_background=True)
    caution = "Its note was written for its own checks, so your cause may be another."
    return ChosenNote(note, before=f"{before} {caution}")


def _by_message(library: Library, error: LoggedError, placing: Placing) -> ChosenNote | None:
    recent = [name for name in placing.index.releases if series_of(name) >= _OLDEST_IN_USE]
    spots = {
        (site.id, place.path, place.function): (site, place)
        for site, place in _likeliest(in_releases(placing.spots, recent), error)
    }
    families = {
        site.id: [site, *map(placing.index.site, site.relatives)] for site, _ in spots.values()
    }
    options = [
        (
            (place.path, place.function),
            None if placing.in_other_class else library.message_note(families[site.id], place),
        )
        for site, place in spots.values()
    ]
    note, before = common_note(library, options), ""
    are_copies = min(_letters(site) for site, _ in spots.values()) >= _TELLING_LETTERS
    if not (note and note.function) and are_copies and (neutral := neutral_note(options)):
        note, before = neutral, "Several places in TVM have this message. Here is the note on one."
    if note is None:
        return None
    parts = {_part(note, family, error) for family in families.values()}
    part = parts.pop() if len(parts) == 1 else None
    note = note if part else _standing_alone(library, note)
    if note is None:
        return None
    family, *others = families.values()
    if family[0].text == VARIABLE and not note.function and is_plumbing_file(note.path):
        return None  # It re-raises another message, which the file's note does not explain.
    settled = not others and placing.claims[0].exact and not placing.in_other_class
    is_background = not (part or note.function) and len(library.sites(note)) > _FEW_MESSAGES
    return ChosenNote(
        note, part, before, _ending(placing, family) if settled else "", is_background
    )


def _standing_alone(library: Library, note: Note) -> Note | None:
    """The note to show when none of its parts fits the error.

    A short lead text only introduces the parts, so the file's note is preferred to it.
    """
    if not note.parts or len(note.text.split()) >= _FEWEST_WORDS:
        return note
    whole_file = library.file_note((note.path, note.function))
    return next((each for each in (whole_file, note) if each and each.text), None)


def _likeliest(spots: list[Spot], error: LoggedError) -> list[Spot]:
    """Keep the places whose files best fit the log.

    A bare condition is too common, so all are kept.
    """
    if min(_letters(site) for site, _ in spots) < _FEWEST_LETTERS:
        return spots
    log = error.context.lower()
    scores = {place.path: affinity(place.path, log) for _, place in spots}
    return [spot for spot in spots if scores[spot[1].path] == max(scores.values())]


def _letters(site: ErrorSite) -> int:
    return sum(map(str.isalpha, site.text))


def _part(note: Note, family: Sequence[ErrorSite], error: LoggedError) -> Part | None:
    """The part whose heading is in the message, or else in the statement that raised it."""
    written = [site.printed for site in family]
    for text in (f"{error.message[:_LONGEST_MESSAGE]}\n{family[0].condition}", *written):
        if parts := [part for part in note.parts if occurs(part.heading, text)]:
            # Matching ignores operators, which may be all that tells two conditions apart.
            return max(parts, key=lambda p: (tight(p.heading) in tight(text), len(p.heading)))
    return None


def _ending(placing: Placing, family: Sequence[ErrorSite]) -> str:
    """A sentence that names the release that removed the check.

    That release must have kept the check's file, and added no check in its place.
    """
    index, names = placing.index, list(placing.index.releases)
    last, path, function = max(
        (names.index(p.releases[-1]), p.path, p.function) for site in family for p in site.places
    )
    if not family[0].condition or is_plumbing_file(path) or last >= len(names) - 1:
        return ""
    then, following = names[last : last + 2]
    if is_tip(then) or is_tip(following) or following in placing.user_releases:
        return ""
    if placing.user_releases and release_named(placing.user_releases[0]) > release_named(following):
        return ""
    files = index.functions.file_history(path)
    kept = any(following in f.releases for file in files for f in index.functions.in_file[file])
    sites = (index.site(n) for f in index.functions.history((path, function)) for n in f.sites)
    replaced = any(following in site.releases and then not in site.releases for site in sites)
    if replaced or not kept:
        return ""
    return f"TVM {short(following)} removed this check, so a newer release may not fail here."

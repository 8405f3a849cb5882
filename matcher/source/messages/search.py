"""Rank the sites that an error may come from, and reject those that are only similar."""

import builtins
import re
from collections.abc import Iterator
from dataclasses import dataclass

from matcher.logs.signs import BY_PYTHON
from matcher.logs.types import LoggedError
from matcher.source.extract.records import is_python
from matcher.source.messages.catalog import Catalog, SiteGroup, SiteSummary
from matcher.source.messages.clues import Clues
from matcher.source.messages.patterns import CHECK_FAILED, Fit, Pasted, tight
from matcher.text.normalising import letters

# How many letters of the source's wording a paste must match. It takes fewer if other signs point
# to TVM.
_ENOUGH_IN_NAMED_FILE = 3
_ENOUGH_IN_TVM_LOG = 12
_ENOUGH_ALONE = 18
_A_SENTENCE = 24
_ENOUGH_AGAINST_FRAMES = 36
_LONGEST_MESSAGE = 1200
_RELATED_TRIED = 3

_IN_WASM = re.compile(r"(?!.*/disco/).*\b(?:web|runtime|ffi)/.*\.(?:cc|h)$")
"""A WebAssembly build holds TVM's runtime, and neither its compiler nor its Python."""


@dataclass(frozen=True)
class Candidate:
    site: int
    score: float
    exact: bool
    needs_line: bool = False
    """The traceback is the only evidence, so its line number must agree."""


def search(catalog: Catalog, error: LoggedError, clues: Clues, releases: int) -> list[Candidate]:
    """The best candidates, all equally good. ``releases`` has the bits of the user's version."""
    if error.kind == "compiler" or clues.in_other_library:
        return []
    if error.message == error.type and not error.frames:  # An abort that names only the class.
        return []
    if not (clues.names_tvm or _is_known_class(error.type, catalog)):
        return []
    found = list(_by_text(catalog, error, error.message, clues, releases))
    if not any(candidate.exact for candidate in found):
        found += _by_frame(catalog, error, clues, releases)
    for message in error.related[:_RELATED_TRIED]:
        found = found or [c for c in _by_text(catalog, error, message, clues, releases) if c.exact]
    best = max((candidate.score for candidate in found), default=0)
    return [candidate for candidate in found if candidate.score == best]


def _is_known_class(name: str, catalog: Catalog) -> bool:
    return name in ("", "InternalError") or name in catalog.types or hasattr(builtins, name)


def _by_text(
    catalog: Catalog, error: LoggedError, message: str, clues: Clues, releases: int
) -> Iterator[Candidate]:
    pasted = Pasted.of(message[:_LONGEST_MESSAGE])
    elsewhere = _enough_elsewhere(error, message, clues, stated=bool(releases))
    for wording in catalog.resembling(pasted.squashed):
        fit = wording.pattern.fit(pasted)
        if fit.missing > 2 * fit.found or not (fit.exact or fit.found >= _ENOUGH_IN_TVM_LOG):
            continue
        score = _text_score(wording, fit, message)
        # "Check failed: false" is in many projects, and the sentence after it is not this site's.
        unread = len(pasted.squashed) - fit.start - len(CHECK_FAILED) - fit.found
        other_sentence = fit.found < _ENOUGH_IN_TVM_LOG and fit.condition and unread > _A_SENTENCE
        for entry in wording.entries:
            place = _place_score(entry, clues)
            if place < 30 and other_sentence and not wording.pattern.pieces:
                continue
            if place < 30 and clues.in_javascript and not any(map(_IN_WASM.match, entry.paths)):
                continue
            enough = _ENOUGH_IN_NAMED_FILE if place >= 30 else elsewhere
            if place < 30 and not clues.names_tvm and _other_builtin(wording, entry, error):
                continue
            if place < 30 and _contradicted(wording, entry, error, clues):
                enough = max(enough, _ENOUGH_AGAINST_FRAMES)
            # An exception class of TVM's own, such as CUDAError, counts like words of the message.
            own_class = error.type in entry.types and not hasattr(builtins, error.type)
            if _convinces(fit, enough, len(pasted.squashed), own_class * len(error.type)):
                # Text that another statement of the file includes in its error ranks below that
                # statement.
                inner = wording.kind == "piece" and place >= 30 and fit.start >= _A_SENTENCE
                own = min(score, fit.start + score / 100) if inner else score
                total = own + place * (not entry.in_macro) + 3 * (error.type in entry.types)
                yield Candidate(entry.id, total + 12 * bool(entry.releases & releases), fit.exact)


def _enough_elsewhere(error: LoggedError, message: str, clues: Clues, stated: bool) -> int:
    """How many letters must match when the log does not name the site's file."""
    if BY_PYTHON.search(message):
        return _ENOUGH_AGAINST_FRAMES
    if not (error.type or error.frames or clues.native or "Check failed" in message):
        return _ENOUGH_ALONE  # Any tool may have printed it, and pip and make name TVM too.
    if clues.names_tvm:
        return _ENOUGH_IN_TVM_LOG
    if clues.native:  # Many projects print "Check failed", and some share code with TVM.
        return _LONGEST_MESSAGE
    if error.frames:
        return _ENOUGH_AGAINST_FRAMES
    return _ENOUGH_IN_TVM_LOG if stated or ") is false" in message else _ENOUGH_ALONE


def _other_builtin(wording: SiteGroup, entry: SiteSummary, error: LoggedError) -> bool:
    """Whether the log has another built-in exception class than the site raises.

    TVM copies sentences from NumPy, but raises them as other classes. Any native error can appear
    as a ``RuntimeError``.
    """
    if wording.kind in ("piece", "log") or error.type in ("RuntimeError", *entry.types):
        return False
    return hasattr(builtins, error.type)


def _contradicted(wording: SiteGroup, entry: SiteSummary, error: LoggedError, clues: Clues) -> bool:
    """Whether the log shows a place or an exception class that rules out this site."""
    if wording.kind in ("piece", "log"):
        return False
    if entry.in_macro:
        return bool(clues.python) and not (clues.native or clues.raised_in_tvm)
    if is_python(entry.paths[0]):
        other_type = error.type not in ("", "TVMError", *entry.types) and bool(entry.types)
        return other_type or bool(clues.python or clues.native)
    return bool(clues.native) or (bool(clues.python) and not clues.raised_in_tvm)


def _convinces(fit: Fit, enough: int, length: int, extra: int) -> bool:
    if enough == _ENOUGH_IN_NAMED_FILE:
        return fit.exact or fit.found >= max(_ENOUGH_IN_TVM_LOG, fit.missing)
    if fit.exact:
        # A short wording that explains little of a long message is a coincidence.
        weight = fit.found + len(CHECK_FAILED) * fit.condition + extra
        opens, explains = fit.start == 0, 6 * weight >= length
        if enough == _ENOUGH_IN_TVM_LOG:
            return weight >= (enough if opens or explains else _ENOUGH_ALONE)
        return weight >= (enough if opens and explains else max(enough, _A_SENTENCE))
    return fit.found >= enough + _A_SENTENCE and fit.found >= fit.missing


def _text_score(wording: SiteGroup, fit: Fit, message: str) -> float:
    operators = fit.condition and tight(wording.condition) in tight(message)
    return fit.found - fit.missing / 2 + 8 * fit.exact + 10 * fit.condition + 5 * operators


def _place_score(entry: SiteSummary, clues: Clues) -> int:
    """A score of 30 or more if the log names the site's file, or for a macro, its folder."""
    if entry.in_macro:
        return 30 * any(clues.beside(path) > 2 for path in entry.paths)
    score = 0
    for path in entry.paths if clues.native or clues.python else ():
        for position, agreement in clues.naming(path):
            first = position is (clues.python if is_python(path) else clues.native)[0]
            function = position.function in entry.functions
            # A name like utils.py says little without its folder or function.
            if agreement > 1 or function or not is_python(path):
                score = max(score, 30 + 6 * first + 6 * function + min(agreement, 5))
    if any(map(clues.calls, entry.functions)):
        score += 6
    return score


def _by_frame(
    catalog: Catalog, error: LoggedError, clues: Clues, releases: int
) -> Iterator[Candidate]:
    """Find a bare ``assert`` or ``raise`` by the innermost frame and its source line."""
    if not clues.python or clues.native or error.type == "TVMError":
        return
    frame = clues.python[0]
    quoted = error.context[error.context.rfind(frame.path.rpartition("/")[2]) :][:400]
    for wording in catalog.raised_in(frame.path, frame.function):
        if wording.kind == "assert":
            shown = letters(f"assert {wording.condition}")[:60] in letters(quoted)
        else:
            shown = "raise " in quoted
        text = wording.pattern.fit(Pasted.of(error.message[:_LONGEST_MESSAGE]))
        for entry in wording.entries:
            named = any(at is frame for path in entry.paths for at, _ in clues.naming(path))
            if named and frame.function in entry.functions and error.type in entry.types:
                score = 60 + shown * (20 + len(wording.condition)) + text.found - text.missing
                total = score + 4 * bool(entry.releases & releases)
                yield Candidate(entry.id, total, exact=True, needs_line=not shown)

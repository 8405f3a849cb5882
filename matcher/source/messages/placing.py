"""Find where an error was raised: by its words, then by its frames, line and release."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from posixpath import basename

from matcher.logs.types import LoggedError
from matcher.releases import meant_by
from matcher.source.messages.clues import Clues, Position
from matcher.source.messages.components import affinity
from matcher.source.messages.functions import Functions
from matcher.source.messages.index import SourceIndex
from matcher.source.messages.search import search
from matcher.source.messages.sites import ErrorSite, Place, is_macro

_MOST_READ = 40
_ON_LINE = 100
_IN_FUNCTION = 10
_DRIFT = 100
"""How many lines a statement may be from all its places, in a build between two releases."""

Spot = tuple[ErrorSite, Place]


@dataclass(frozen=True)
class FileClaim:
    """One file that may have raised the error, with the evidence for it."""

    sites: list[ErrorSite]
    spots: list[Spot]
    """The places that agree most with the log, in any release."""
    evidence: int
    exact: bool

    @property
    def on_line(self) -> bool:
        return self.evidence >= _ON_LINE


@dataclass(frozen=True)
class Placing:
    index: SourceIndex
    user_releases: tuple[str, ...]
    """The releases that the user's version can mean, the closest first."""
    claims: list[FileClaim]
    """All equally good; the likeliest comes first."""
    score: float
    unread: int
    """How many more sites matched the text equally well, but were too many to read."""
    in_other_class: bool
    """The frame has the method's name, but is so far from it that it may be another class's."""

    @property
    def spots(self) -> list[Spot]:
        """Every place that may have raised the error."""
        every = [spot for claim in self.claims for spot in claim.spots]
        return in_releases(every, self.user_releases)

    @property
    def paths(self) -> set[str]:
        return {place.path for _, place in self.spots}


def in_releases(spots: Sequence[Spot], releases: Sequence[str]) -> list[Spot]:
    """The places in these releases; all of them, if none is."""
    return [spot for spot in spots if _is_in(spot[1], releases)] or list(spots)


def place_error(index: SourceIndex, error: LoggedError, version: str | None) -> Placing:
    """Find where an error was raised. The result has no claims if the message is not TVM's."""
    user_releases, clues = meant_by(version, list(index.releases)), Clues.of(error)
    candidates = search(index.catalog, error, clues, index.mask(user_releases))
    groups: list[list[ErrorSite]] = []
    for candidate in candidates[:_MOST_READ]:
        site = index.site(candidate.site)
        if candidate.needs_line and not _claim([site], clues, user_releases, True).on_line:
            continue
        if group := next((g for g in groups if any(_same_file(site, s) for s in g)), None):
            group.append(site)
        else:
            groups.append([site])
    exact = {candidate.site: candidate.exact for candidate in candidates}
    claims = [_claim(group, clues, user_releases, exact[group[0].id]) for group in groups]
    top = max((claim.evidence for claim in claims), default=0)
    claims = [claim for claim in claims if claim.evidence == top]
    log = error.context.lower()
    claims.sort(key=lambda claim: _prevalence(claim.sites, user_releases), reverse=True)
    claims.sort(key=lambda claim: -affinity(claim.spots[-1][1].path, log))
    unread = 0 if top >= _ON_LINE else len(candidates[_MOST_READ:])
    elsewhere = bool(claims) and _in_other_class(claims[0].spots, clues, index.functions)
    score = candidates[0].score if claims else 0
    return Placing(index, user_releases, claims, score, unread, elsewhere)


def _is_in(place: Place, releases: Sequence[str]) -> bool:
    return any(name in place.releases for name in releases)


def _prevalence(group: Sequence[ErrorSite], user_releases: Sequence[str]) -> tuple[int, int]:
    """The last tie-breaker: prefer more statements in the user's release, then in all releases."""
    places = [place for site in group for place in site.places]
    in_user_release = sum(_is_in(place, user_releases[:1]) for place in places)
    return in_user_release, sum(len(place.releases) for place in places)


def _same_file(one: ErrorSite, other: ErrorSite) -> bool:
    """Whether two sites share a file, or seem to be in one file before and after a move."""
    if one.paths & other.paths:
        return True
    names = [set(map(basename, site.paths)) for site in (one, other)]
    return bool(names[0] & names[1]) and one.releases.isdisjoint(other.releases)


def _claim(
    group: list[ErrorSite], clues: Clues, user_releases: Sequence[str], exact: bool
) -> FileClaim:
    named = {path: clues.naming(path) for site in group for path in site.paths}
    closest: dict[Position, int] = {}
    for position, agreement in sorted(chain(*named.values()), key=lambda pair: pair[1]):
        closest[position] = agreement
    # An equal line number may be chance, unless the release is the user's and the path agrees.
    any_release = all(site.releases.isdisjoint(user_releases) for site in group)
    scored = []
    for site in group:
        for place in site.places:
            if is_macro(place.function, place.path):
                scored.append((clues.beside(place.path), site, place))
                continue
            line_counts = any_release or _is_in(place, user_releases)
            evidence = 0
            for position, agreement in named[place.path]:
                if agreement == closest[position]:
                    on_line = place.line <= (position.line or 0) <= place.end_line
                    in_function = position.is_in(place.function)
                    on_line &= line_counts and (in_function or not position.is_python)
                    own = _ON_LINE * on_line + _IN_FUNCTION * in_function + min(agreement, 9)
                    evidence = max(evidence, own)
            evidence += _IN_FUNCTION * clues.calls(place.function)
            scored.append((evidence, site, place))
    top = max(evidence for evidence, _, _ in scored)
    spots = [(site, place) for evidence, site, place in scored if evidence == top]
    return FileClaim(group, spots, top, exact)


def _in_other_class(spots: Sequence[Spot], clues: Clues, functions: Functions) -> bool:
    """Whether the frame may be in another class's method of the same name.

    In a development branch or a fork, that method can have the same message.
    """
    frame, place = clues.python[0] if clues.python else None, spots[0][1]
    if not (frame and frame.line and frame.is_in(place.function)):
        return False
    lines = [each.line for site, _ in spots for each in site.places]
    namesakes = sum(each.path == place.path for each in functions.called(place.function))
    return namesakes > 1 and not min(lines) - _DRIFT <= frame.line <= max(lines) + _DRIFT

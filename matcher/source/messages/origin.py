"""What an answer shows of a site: the place in the user's release, and what changed since."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from matcher.releases import in_words, is_tip
from matcher.source.checkouts import in_ffi
from matcher.source.extract.records import Kind
from matcher.source.messages.leads import Lead, leads_since
from matcher.source.messages.placing import FileClaim, Placing, Spot
from matcher.source.messages.sites import ErrorSite, Place

MOST_ORIGINS = 3


@dataclass(frozen=True)
class SourceLine:
    number: int
    text: str
    raises: bool


@dataclass(frozen=True)
class Origin:
    file: str
    line: int
    function: str
    """Empty if the log leaves several of the file's functions open."""
    url: str
    release: str
    """The release that the file, line, excerpt and link are of."""
    releases: tuple[str, ...]
    """Every indexed release that has this message here, oldest first."""
    releases_in_words: str
    kind: Kind | Literal["frame"]
    """``frame`` is for an error that Python raised: the place is the last of TVM's frames."""
    likely_releases: tuple[str, ...]
    """Those in which it has the path and line that the log gives."""
    likely_in_words: str
    not_in_release: str
    """The user's release, if the index shows that it lacks this message."""
    condition: str
    text: str
    exact: bool
    """False if the source's wording is only close to the log's, or the place is a frame."""
    excerpt: tuple[SourceLine, ...]
    """Empty unless the site has indexed a clone; so are the leads."""
    leads: tuple[Lead, ...]
    alternatives: int
    """How many other files, or other functions of this file, match equally well."""


def describe(placing: Placing, cited: Collection[str] = ()) -> tuple[Origin, ...]:
    """Build the origin to show. ``cited`` holds the links of matching reports and their fixes."""
    return tuple(_origin(placing, claim, cited) for claim in placing.claims[:MOST_ORIGINS])


def _origin(placing: Placing, claim: FileClaim, cited: Collection[str]) -> Origin:
    indexed, user_releases = placing.index.releases, placing.user_releases
    names = list(indexed)
    having = without_tip({name for site in claim.sites for name in site.releases})
    likely = without_tip({n for _, place in claim.spots for n in place.releases if claim.on_line})
    # Ignore the line number if it contradicts the user's version, or only runtimes are indexed.
    if (user_releases and likely.isdisjoint(user_releases)) or not placing.index.has_history:
        likely = set()
    anywhere = [(site, place) for site in claim.sites for place in site.places]
    site, place, release = _at_user_release(claim.spots, anywhere, user_releases, names)
    functions = {each.function for _, each in claim.spots if release in each.releases}
    others = max(len(functions) - 1, 0)
    missing = claim.exact and len(user_releases) > 0 and having.isdisjoint(user_releases)
    whole = missing and indexed[user_releases[0]].commit and not in_ffi(place.path)
    rows = site.lines(place)
    return Origin(
        file=place.path,
        line=place.line,
        function="" if others or placing.in_other_class else place.function,
        url=indexed[release].url(place.path, place.line, place.end_line),
        release=release,
        releases=tuple(name for name in names if name in having),
        releases_in_words=in_words(having, names),
        likely_releases=tuple(name for name in names if name in likely),
        likely_in_words=in_words(likely, names),
        not_in_release=user_releases[0] if whole else "",
        kind=site.kind,
        condition=site.condition,
        text=site.text,
        exact=claim.exact,
        excerpt=tuple(SourceLine(n, text, place.line <= n <= place.end_line) for n, text in rows),
        leads=leads_since(site, release if user_releases or likely else None, indexed, cited),
        alternatives=others + len(placing.claims) - 1 + placing.unread,
    )


def without_tip(names: set[str]) -> set[str]:
    """Leave out the tip of the main branch, unless no release has the message yet."""
    return {name for name in names if not is_tip(name)} or names


def _at_user_release(
    best: Sequence[Spot],
    anywhere: Sequence[Spot],
    user_releases: Sequence[str],
    names: Sequence[str],
) -> tuple[ErrorSite, Place, str]:
    """Choose the place in the user's release, or else in the nearest release.

    With no version, choose the newest release that agrees with the log.
    """
    for places in (best, anywhere):
        for name in user_releases:
            for site, place in places:
                if name in place.releases:
                    return site, place, name
    options = {name: (site, place) for site, place in reversed(best) for name in place.releases}
    wanted = names.index(user_releases[0]) if user_releases else len(names)
    released = without_tip(set(options))
    name = min((abs(at - wanted), name) for at, name in enumerate(names) if name in released)[1]
    return *options[name], name

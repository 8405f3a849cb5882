"""Find a case's message in TVM's source: its releases, and its other wordings."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from kb.origins import stored
from matcher.logs.signs import BY_PYTHON
from matcher.releases import as_range, in_words
from matcher.source.messages.overlap import overlap
from matcher.source.messages.sites import ErrorSite
from matcher.text.masking import VARIABLE
from matcher.text.normalising import letters, squash
from matcher.text.templates import spellings

_FEWEST_LETTERS = 14
_MOST_SITES = 300
_MOST_SPELLINGS = 16
_MOST_OTHERS = 6


@dataclass(frozen=True)
class Traced:
    """The statements in TVM's source that can print a message."""

    best: tuple[ErrorSite, ...]
    """The sites whose fixed text covers the most of the message."""
    possible: tuple[ErrorSite, ...]
    """All sites that could print the message with the right values."""
    literal: bool
    """The best sites' fixed text covers the whole message, so the match depends on no value."""


@dataclass(frozen=True)
class DatedText:
    text: str
    releases: str
    """As a case states them, such as ``>=0.7,<0.20``."""
    releases_in_words: str


@dataclass(frozen=True)
class Wordings:
    own: DatedText
    file: str
    others: tuple[DatedText, ...]
    """What the same statement printed in earlier and later releases."""


def wordings_of(message: str) -> Wordings | None:
    """The wordings of a case's message; None if the indexed source does not have the message."""
    traced = trace(message)
    if traced is None:
        return None
    index = stored.fullest_index()
    indexed = list(index.releases)
    ids = {relative for site in traced.best for relative in site.relatives}
    by_text = defaultdict(list)
    for site in map(index.site, sorted(ids - {site.id for site in traced.best})):
        by_text[site.pattern.pieces].append(site)
    others = [_wording(sites[0].text, sites, indexed) for key, sites in by_text.items() if key]
    widest = max(traced.best, key=lambda site: len(site.releases))
    others.sort(key=lambda wording: wording.releases_in_words)
    own = _wording(message, traced.best, indexed)
    return Wordings(own, widest.places[-1].path, tuple(others[:_MOST_OTHERS]))


def _wording(text: str, sites: Sequence[ErrorSite], indexed: Sequence[str]) -> DatedText:
    names = {name for site in sites for name in site.releases}
    return DatedText(" ".join(text.split()), as_range(names, indexed), in_words(names, indexed))


def _without_longer(sites: list[ErrorSite], size: int) -> list[ErrorSite]:
    """If a statement prints exactly this message, drop the statements that only contain it."""
    whole = {id_ for s in sites if len(letters(s.text)) == size for id_ in (s.id, *s.relatives)}
    return [site for site in sites if site.id in whole] or sites


def trace(message: str) -> Traced | None:
    """Find the sites that can print a case's message, with any of its choices."""
    texts = spellings(message)[:_MOST_SPELLINGS]
    if any(BY_PYTHON.search(text) for text in texts):
        return None
    index = stored.fullest_index()
    catalog = index.catalog
    found = [wording for text in texts for wording in catalog.resembling(text)]
    for longest in {max(map(squash, text.split(VARIABLE)), key=len) for text in texts}:
        if len(longest) >= _FEWEST_LETTERS // 2:
            found += catalog.containing(longest)
    found.sort(key=lambda wording: len(wording.entries))
    ids = list(dict.fromkeys(entry.id for wording in found for entry in wording.entries))
    sites = list(map(index.site, ids[:_MOST_SITES]))
    best: dict[int, ErrorSite] = {}
    possible: dict[int, ErrorSite] = {}
    literal = True
    for text in texts:
        shared = [(overlap(text, site), site) for site in sites]
        most, size = max((count for count, _ in shared), default=0), len(letters(text))
        if most >= max(_FEWEST_LETTERS, size / 2):
            fullest = [site for count, site in shared if count == most]
            best |= {site.id: site for site in _without_longer(fullest, size)}
            possible |= {site.id: site for count, site in shared if count >= 0.6 * most}
            literal &= most == size
    return Traced(tuple(best.values()), tuple(possible.values()), literal) if best else None

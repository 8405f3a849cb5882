"""Check the releases that a case states against TVM's source.

The source can show whether a release has a message, but not whether a cause applies. So there is no
contradiction for a message that is not found in the source, or that is outside ``affected``.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from packaging.specifiers import SpecifierSet

from kb.origins import stored
from kb.origins.wordings import trace
from matcher.casefiles.schema import CaseContent, Message
from matcher.logs.types import bare_message
from matcher.releases import as_range, in_range, in_words, release_named
from matcher.source.checkouts import in_ffi
from matcher.source.messages.sites import ErrorSite
from matcher.source.names.missing import missing_name
from matcher.source.names.table import bundled
from matcher.text.masking import VARIABLE
from matcher.text.templates import spellings


@dataclass(frozen=True)
class _Releases:
    certain: frozenset[str]
    """Releases that have this very wording."""
    possible: frozenset[str]
    """Releases in which the source does not rule it out."""
    sites: frozenset[int] = frozenset()


def contradictions(content: CaseContent) -> Iterator[str]:
    """A sentence for each contradiction.

    Only releases from a clone count, since a runtime lacks most of the C++.
    """
    releases = stored.fullest_index().releases.values()
    indexed = [each.name for each in releases if each.commit and not each.release.is_devrelease]
    found = [_releases_of(message, indexed) for message in content.messages]
    for message, known in zip(content.messages, found, strict=True):
        if known is None or not message.releases:
            continue
        said = f'"{_short(message.text)}" is stated for {message.releases}'
        hint = f" The source has it in {as_range(known.certain, indexed)}." if known.certain else ""
        # The case may list the statement's other wordings, each with its own range.
        same = [
            other.releases
            for other, theirs in zip(content.messages, found, strict=True)
            if theirs and (other is message or theirs.sites & known.sites)
        ]
        covered = {name for name in known.certain if any(in_range(name, each) for each in same)}
        if outside := known.certain - covered:
            yield f"{said}, but is also in {in_words(outside, indexed)}.{hint}"
        if lacking := _lacking(message.releases, known.possible, indexed):
            yield f"{said}, but cannot occur in {in_words(lacking, indexed)}.{hint}"
    if content.affected and None not in found:
        possible = frozenset(name for known in found if known for name in known.possible)
        if lacking := _lacking(content.affected, possible, indexed):
            yield (
                f"affected is {content.affected}, but none of its messages can occur in "
                f"{in_words(lacking, indexed)}."
            )


def _short(text: str) -> str:
    return text if len(text) <= 70 else f"{text[:67]}..."


def _lacking(stated: str, possible: frozenset[str], indexed: list[str]) -> set[str]:
    """The stated releases that lack the message.

    A range with no lower bound makes no claim about releases before the message was added.
    """
    claimed = [name for name in indexed if in_range(name, stated)]
    bounded = any(part.operator in (">=", ">", "==", "~=") for part in SpecifierSet(stated))
    first = next((at for at, name in enumerate(claimed) if name in possible), 0)
    return set(claimed if bounded else claimed[first:]) - possible


def _releases_of(message: Message, indexed: list[str]) -> _Releases | None:
    texts = spellings(message.text)
    names = [missing_name(bare_message(text)) for text in texts]
    if any(names):
        return None if VARIABLE in message.text else _releases_without(names, indexed)
    traced = trace(message.text)
    if traced is None:
        return None
    meant = _meant(traced.best, message, indexed)
    certain = {name for site in meant for name in site.releases if traced.literal}
    possible = {name for site in traced.possible for name in site.releases}
    # tvm-ffi has its own repository, so the clone cannot show when its messages ended.
    for place in (place for site in traced.possible for place in site.places if in_ffi(place.path)):
        since = min(release_named(place.releases[0]), release_named("0.22"))
        possible |= {name for name in indexed if release_named(name) >= since}
    sites = frozenset(site.id for site in traced.best)
    return _Releases(frozenset(certain.intersection(indexed)), frozenset(possible), sites)


def _meant(sites: Sequence[ErrorSite], message: Message, indexed: list[str]) -> Sequence[ErrorSite]:
    """The sites that fit the message's stated releases.

    Another file may use the same words for another cause, in other releases.
    """
    stated = {name for name in indexed if in_range(name, message.releases)}
    touching = [site for site in sites if site.releases & stated]
    inside = [site for site in touching if site.releases.intersection(indexed) <= stated]
    having = stated.intersection(name for site in touching for name in site.releases)
    enough = having <= {name for site in inside for name in site.releases}
    return (inside if enough else touching) or sites


def _releases_without(missing: list[str | None], indexed: list[str]) -> _Releases | None:
    """The releases in which a missing-name error is possible: those that lack the name.

    Returns None for a module, which can be missing only because it was not imported.
    """
    possible: set[str] = set()
    for dotted in missing:
        name = bundled().python(dotted) if dotted else None
        if name is None or name.is_module:
            return None
        having = set(map(release_named, name.releases))
        possible |= {each for each in indexed if release_named(each) not in having}
    return _Releases(frozenset(), frozenset(possible))

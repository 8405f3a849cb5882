"""The catalog of the index: which sites a message may come from."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from posixpath import basename
from typing import Self

from pydantic import TypeAdapter

from matcher.source.checkouts import Checkout
from matcher.source.extract.records import Kind
from matcher.source.messages.functions import short_name
from matcher.source.messages.patterns import CHECK_FAILED, Pattern
from matcher.source.messages.sites import ErrorSite, is_macro
from matcher.text.index import GramIndex, grams_of
from matcher.text.normalising import squash

_SHORTEST = 8
_OPENING = 16
_STRETCH = 20
_MOST_SENTENCES = 3


@dataclass(frozen=True, slots=True)
class SiteSummary:
    """Enough of a site to rank it, without reading its places."""

    id: int
    paths: tuple[str, ...]
    functions: tuple[str, ...]
    releases: int
    """A bit for each release, by its position in the catalog."""
    types: tuple[str, ...] = ()

    @property
    def in_macro(self) -> bool:
        return is_macro(self.functions[0], self.paths[0])


@dataclass(frozen=True, slots=True)
class SiteGroup:
    """The sites that have the same words."""

    kind: Kind
    pattern: Pattern
    entries: tuple[SiteSummary, ...]
    condition: str = ""


_GROUP = TypeAdapter(SiteGroup)


@lru_cache(maxsize=2048)
def _unpacked(packed: str) -> SiteGroup:
    return _GROUP.validate_json(packed)


@dataclass(frozen=True)
class Catalog:
    releases: tuple[Checkout, ...] = ()
    packed: tuple[str, ...] = ()
    """Wordings as JSON: few are ever looked at, and strings load quickly and share well."""
    stretches: tuple[tuple[str, int], ...] = ()
    """Runs of letters by which a wording is found, each with the wording's number."""
    by_frame: dict[str, list[int]] = field(default_factory=dict)
    """The wordings that have no such run, by ``file:function``."""
    types: tuple[str, ...] = ()
    """Every class of exception that the source raises."""

    @classmethod
    def of(cls, releases: Sequence[Checkout], sites: Iterable[ErrorSite]) -> Self:
        bits = {release.name: 1 << number for number, release in enumerate(releases)}
        grouped = defaultdict(list)
        for site in sites:
            paths = tuple(dict.fromkeys(place.path for place in site.places))
            functions = tuple(dict.fromkeys(short_name(place.function) for place in site.places))
            mask = sum(bits[name] for name in site.releases)
            entry = SiteSummary(site.id, paths, functions, mask, site.types)
            grouped[site.kind, site.pattern, site.condition].append(entry)
        wordings = [
            SiteGroup(kind, pattern, tuple(entries), condition)
            for (kind, pattern, condition), entries in grouped.items()
        ]
        packed = (_GROUP.dump_json(each, exclude_defaults=True).decode() for each in wordings)
        types = sorted({name for each in wordings for e in each.entries for name in e.types})
        stretches: list[tuple[str, int]] = []
        by_frame = defaultdict(list)
        for number, wording in enumerate(wordings):
            own = sorted(_stretches(wording.pattern))
            stretches += [(stretch, number) for stretch in own]
            for key in () if own else sorted(_frame_keys(wording)):
                by_frame[key].append(number)
        return cls(tuple(releases), tuple(packed), tuple(stretches), by_frame, tuple(types))

    @cached_property
    def index(self) -> GramIndex:
        texts = [stretch.encode() for stretch, _ in self.stretches]
        return GramIndex(texts, [number for _, number in self.stretches])

    def resembling(self, text: str) -> Iterator[SiteGroup]:
        rows = self.index.contained(grams_of(squash(text)))
        return self._numbered({self.stretches[row][1] for row in rows})

    def raised_in(self, path: str, function: str) -> Iterator[SiteGroup]:
        """The Python statements of a function that have almost no message text."""
        return self._numbered(self.by_frame.get(f"{basename(path)}:{function}", ()))

    def containing(self, squashed: bytes) -> Iterator[SiteGroup]:
        """A scan of every wording, for text from the middle of a message."""
        wanted = squashed.decode()
        for packed in self.packed:
            if wanted in packed.replace('","', ""):
                yield _unpacked(packed)

    def _numbered(self, numbers: Iterable[int]) -> Iterator[SiteGroup]:
        return (_unpacked(self.packed[number]) for number in sorted(numbers))


def _stretches(pattern: Pattern) -> set[str]:
    """A pattern's search keys: its opening, the ends of long sentences, and the condition.

    A paste must hold at least one of them.
    """
    long = [piece for piece in pattern.pieces if len(piece) >= _SHORTEST]
    stretches = {piece[:_OPENING] for piece in long[:1]}
    for piece in sorted(long, key=len)[-_MOST_SENTENCES:]:
        stretches |= {piece[:_STRETCH], piece[-_STRETCH:]}
    if pattern.condition:
        first, *others = pattern.condition
        parts = [CHECK_FAILED[1 - _SHORTEST :] + first] if first else others
        stretches |= {part[: _SHORTEST + _STRETCH] for part in parts if len(part) >= _SHORTEST}
    return stretches


def _frame_keys(wording: SiteGroup) -> set[str]:
    return {
        f"{basename(path)}:{function or '<module>'}"
        for entry in wording.entries
        for path in entry.paths
        for function in entry.functions
    }

"""The index of TVM's messages: one compressed file, which the package ships or a clone gives.

The file has a line for the catalog, a line for the functions, and then a line for each site.
A site is only parsed when it is asked for.
"""

import lzma
from collections.abc import Iterable, Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path

from pydantic import TypeAdapter

from matcher.source.checkouts import Checkout
from matcher.source.messages.catalog import Catalog
from matcher.source.messages.functions import Function, Functions
from matcher.source.messages.lineage import Lineage
from matcher.source.messages.sites import ErrorSite

BUNDLED = Path(__file__).with_name("index.jsonl.xz")

_CATALOG = TypeAdapter(Catalog)
_FUNCTIONS = TypeAdapter(list[Function])
_SITE = TypeAdapter(ErrorSite)


class SourceIndex:
    def __init__(self, packed: bytes) -> None:
        catalog, self._functions, *self._sites = lzma.decompress(packed).split(b"\n")
        self.catalog = _CATALOG.validate_json(catalog)
        self.releases = {release.name: release for release in self.catalog.releases}
        """By name, oldest first."""
        self.site = lru_cache(maxsize=2048)(self._site)

    @cached_property
    def functions(self) -> Functions:
        return Functions(_FUNCTIONS.validate_json(self._functions))

    @property
    def has_history(self) -> bool:
        """Whether the index has git history. An index of installed runtimes has none."""
        return any(release.commit for release in self.releases.values())

    def mask(self, releases: Iterable[str]) -> int:
        """A bit for each of these releases, as the catalog and the list of words store them."""
        order = list(self.releases)
        return sum(1 << order.index(name) for name in releases)

    def _site(self, number: int) -> ErrorSite:
        return _SITE.validate_json(self._sites[number])


@cache
def bundled_index() -> SourceIndex:
    """Every release's messages and places, without excerpts or commits."""
    return SourceIndex(BUNDLED.read_bytes())


def pack(releases: Sequence[Checkout], lineage: Lineage, effort: int = 1) -> bytes:
    """The file that ``SourceIndex`` reads. ``effort`` is xz's, from 0 to 9."""
    sites = list(lineage.sites())
    lines = [
        _CATALOG.dump_json(Catalog.of(releases, sites)),
        _FUNCTIONS.dump_json(lineage.functions.all()),
        *(_SITE.dump_json(site, exclude_defaults=True) for site in sites),
    ]
    return lzma.compress(b"\n".join(lines), preset=effort)

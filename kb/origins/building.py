"""Joins the parsed files of all releases into the index, and stores it."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from pydantic import TypeAdapter
from rich.progress import Progress

from kb.origins import stored
from kb.origins.models import Blob, Index, Interval, Snapshot
from matcher.releases import release_named
from matcher.source.checkouts import Checkout
from matcher.source.extract.files import PARSER_VERSION, unpack
from matcher.source.extract.records import ParsedFile, Tree
from matcher.source.messages.history import Edit, changed_between, edits_between
from matcher.source.messages.index import pack
from matcher.source.messages.lineage import Lineage
from matcher.source.repository import Repository, RepositoryError

INDEX_VERSION = 5
"""Raise this when the lineage or the stored form changes. The next update then builds again."""

_EDITS = TypeAdapter(tuple[Edit, ...])


def build_index(progress: Progress, repository: Repository | None) -> Counter[str]:
    """Build the index if its inputs changed. Without a repository, the stored history is used."""
    # If the clone and a runtime have the same release, the clone has more of its source.
    chosen = {row.name: row for row in Snapshot.objects.order_by("-installed")}
    snapshots = [chosen[name] for name in sorted(chosen, key=release_named)]
    releases = [Checkout(**row.release) for row in snapshots]
    cloned = [release for release in releases if release.commit]
    spans = {_span(old, new) for old, new in pairwise(cloned)}
    Interval.objects.exclude(span__in=spans).delete()
    counts = Counter(releases=len(releases))
    complete = repository is None or Interval.objects.count() == len(spans)
    if complete and Index.objects.filter(digest=_digest(snapshots)).exists():
        return counts

    lineage = Lineage()
    earlier: tuple[Checkout, Tree] | None = None
    trees = progress.track(_trees(snapshots), len(snapshots), description="Following releases")
    for release, tree in zip(releases, trees, strict=True):
        lineage.add(release.name, tree)
        if release.commit and earlier:
            try:
                edits = _edits(repository, earlier, (release, tree))
                lineage.add_edits(earlier[0].name, release.name, edits)
            except RepositoryError:
                counts["without history"] += 1
        earlier = (release, tree) if release.commit else earlier

    task = progress.add_task("Storing the index", total=1)
    stored.replace(_digest(snapshots), pack(releases, lineage))
    progress.advance(task)
    counts.update(messages=len(lineage))
    return counts


def _span(old: Checkout, new: Checkout) -> str:
    return f"{old.commit}..{new.commit}/{PARSER_VERSION}.{INDEX_VERSION}"


def _digest(snapshots: Sequence[Snapshot]) -> str:
    inputs = [[row.release, row.files] for row in snapshots]
    state = [PARSER_VERSION, INDEX_VERSION, Blob.objects.count(), Interval.objects.count()]
    return hashlib.sha256(json.dumps([state, inputs], sort_keys=True).encode()).hexdigest()


def _trees(snapshots: Sequence[Snapshot]) -> Iterator[Tree]:
    """One release at a time. A file that did not change is the same object in the next."""
    held: dict[str, ParsedFile] = {}
    for row in snapshots:
        blobs = set(row.files.values())
        rows = Blob.objects.filter(id__in=blobs - held.keys()).values_list("id", "parsed")
        held = {blob: held[blob] for blob in blobs & held.keys()}
        held |= {blob: unpack(bytes(parsed)) for blob, parsed in rows}
        yield {path: held.get(blob, ParsedFile()) for path, blob in sorted(row.files.items())}


def _edits(
    repository: Repository | None, old: tuple[Checkout, Tree], new: tuple[Checkout, Tree]
) -> tuple[Edit, ...]:
    span = _span(old[0], new[0])
    if known := Interval.objects.filter(span=span).first():
        return _EDITS.validate_json(bytes(known.edits))
    if repository is None:
        return ()
    watched = changed_between(old[1], new[1])
    edits = edits_between(repository.path, old[0].commit, new[0].commit, watched)
    Interval.objects.create(span=span, edits=_EDITS.dump_json(edits))
    return edits

"""Update the index. Files and history that were read before are not read again."""

import dataclasses
import hashlib
import multiprocessing
import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import pglock
from django.db import transaction
from rich.progress import Progress

from kb.origins.building import build_index
from kb.origins.models import Blob, Snapshot
from matcher.source.checkouts import Checkout
from matcher.source.extract.files import PARSER_VERSION, parse_packed
from matcher.source.installed import Installed
from matcher.source.repository import Repository

_BATCH = 400
_MOST_WORKERS = 6

Files = dict[str, str]


def index_clone(repository: Repository, website: str, progress: Progress) -> Counter[str]:
    """Index a clone, replacing the data of an earlier clone. Returns counts of the work done."""
    releases = repository.releases(website)
    listed = progress.track(releases, description="Listing releases")
    snapshots = [(release, repository.files(release)) for release in listed]
    return _index(snapshots, repository.read, progress, repository)


def index_installed(packages: Sequence[Installed], progress: Progress) -> Counter[str]:
    snapshots = []
    on_disk: dict[str, Path] = {}
    for package in {each.checkout.name: each for each in packages}.values():
        blobs = {path: _blob_id(file.read_bytes()) for path, file in package.files.items()}
        snapshots.append((package.checkout, blobs))
        on_disk |= {blob: package.files[path] for path, blob in blobs.items()}
    return _index(snapshots, lambda ids: (on_disk[each].read_bytes() for each in ids), progress)


def _blob_id(content: bytes) -> str:
    """Compute Git's blob id, so that a file that a clone also has is parsed only once."""
    return hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()


def _index(
    snapshots: Sequence[tuple[Checkout, Files]],
    read: Callable[[Iterable[str]], Iterable[bytes | None]],
    progress: Progress,
    repository: Repository | None = None,
) -> Counter[str]:
    with pglock.advisory("origins"):  # Not a transaction, so that stopped work is kept.
        unread = _unread(snapshots)
        counts = _parse(unread, read(unread), progress)
        _keep(snapshots, installed=repository is None)
        counts.update(build_index(progress, repository))
    return counts


def _unread(snapshots: Sequence[tuple[Checkout, Files]]) -> dict[str, str]:
    """A path for each blob that is not parsed yet, sorted by path, which git unpacks fastest."""
    Blob.objects.exclude(parser=PARSER_VERSION).delete()
    known = set(Blob.objects.values_list("id", flat=True))
    pairs = [(path, blob) for _, files in snapshots for path, blob in files.items()]
    return {blob: path for path, blob in sorted(pairs, key=lambda p: p[0]) if blob not in known}


def _parse(unread: Files, contents: Iterable[bytes | None], progress: Progress) -> Counter[str]:
    counts: Counter[str] = Counter()
    if not unread:
        return counts
    task = progress.add_task("Parsing files", total=len(unread))
    pending = zip(unread, contents, strict=True)
    with _workers(len(unread)) as workers:
        while batch := list(islice(pending, _BATCH)):
            present = {blob: content for blob, content in batch if content is not None}
            paths = [unread[blob] for blob in present]
            parsed = workers.map(parse_packed, paths, present.values(), chunksize=10)
            Blob.objects.bulk_create(
                Blob(id=blob, parser=PARSER_VERSION, parsed=packed)
                for blob, packed in zip(present, parsed, strict=True)
            )
            counts.update(parsed=len(present), absent=len(batch) - len(present))
            progress.advance(task, len(batch))
    return counts


def _workers(files: int) -> Executor:
    if files < _BATCH:  # Too few files to be worth starting processes.
        return ThreadPoolExecutor(1)
    count = min(_MOST_WORKERS, len(os.sched_getaffinity(0)))
    # A forked worker would share this process's connection to the database.
    return ProcessPoolExecutor(count, multiprocessing.get_context("spawn"))


@transaction.atomic
def _keep(snapshots: Sequence[tuple[Checkout, Files]], installed: bool) -> None:
    Snapshot.objects.filter(installed=installed).delete()
    Snapshot.objects.bulk_create(
        Snapshot(name=each.name, installed=installed, release=dataclasses.asdict(each), files=files)
        for each, files in snapshots
    )

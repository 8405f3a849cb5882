"""Keeping the stored index equal to the published cases."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from kb.cases.models import Case
from kb.locks import lock
from kb.search.embedder import Model, current_model
from kb.search.models import Entry, Space, Vector
from matcher.ranking.profiles import Profile
from matcher.text.masking import SIGNATURE_VERSION

_BATCH = 32


def on_case_changed(case: Case, **kwargs: Any) -> None:
    if entry := index_case(case):
        # The wording is matchable at the commit. Its vectors follow, or else `reindex` adds them.
        transaction.on_commit(partial(_embed_published, entry), robust=True)


def on_case_deleted(instance: Case, **kwargs: Any) -> None:
    _write(instance.pk, None, "")


def index_case(case: Case) -> Entry | None:
    """Store the case's profile, or withdraw it. Returns the entry if it needs vectors."""
    if case.status != Case.Status.PUBLISHED or case.revision is None:
        return _write(case.pk, None, "")
    return _write(case.pk, Profile.of(case.content), _source(case.revision.digest))


def sync_entries() -> int:
    """Rebuild entries that are missing or outdated, as after an upgrade. Returns how many."""
    published = Case.objects.published().order_by().values_list("pk", "revision__digest")
    wanted = {case: _source(digest) for case, digest in published}
    stored = dict(Entry.objects.exclude(source="").values_list("case", "source"))
    outdated = [case for case in wanted | stored if wanted.get(case) != stored.get(case)]
    for pk in outdated:
        with transaction.atomic():
            if case := Case.objects.select_for_update(no_key=True).filter(pk=pk).first():
                index_case(case)
            else:
                _write(pk, None, "")
    return len(outdated)


def space_for(model: Model) -> Space:
    key = {"model": model.identity, "signature_version": SIGNATURE_VERSION}
    defaults = {"dimensions": lambda: model.embed(["dimensions"]).shape[1]}
    return Space.objects.get_or_create(**key, defaults=defaults)[0]


def lacking_vectors(space: Space) -> QuerySet[Entry]:
    has_vectors = Exists(Vector.objects.filter(entry=OuterRef("pk"), space=space))
    return Entry.objects.exclude(source="").exclude(has_vectors).order_by("pk")


def embed_missing(space: Space, model: Model) -> Iterator[int]:
    """Embed in batches, each committed, so that an interrupted run resumes. Yields their sizes."""
    last = 0
    while entries := list(lacking_vectors(space).filter(pk__gt=last)[:_BATCH]):
        _embed(entries, space, model)
        last = entries[-1].pk
        yield len(entries)


def activate(space: Space) -> None:
    """Start answering from a filled space, and drop those that it replaces."""
    space.build_index()
    Space.objects.filter(pk=space.pk, ready=False).update(ready=True)
    for old in Space.objects.exclude(pk=space.pk):
        old.drop_index()
        old.delete()


def _source(digest: str) -> str:
    return f"{SIGNATURE_VERSION}:{digest}"


@transaction.atomic
def _write(case: UUID, profile: Profile | None, source: str) -> Entry | None:
    entries = Entry.objects.filter(case=case)
    stored = entries.values_list("profile", flat=True).first()
    if (stored and Profile.from_json(stored)) == profile:
        entries.exclude(source=source).update(source=source)
        return None
    lock("case index")  # Held until the commit, so no process sees a higher id before a lower one.
    list(entries.select_for_update())  # Waits for vectors that are being added to it.
    entries.delete()
    entry = Entry.objects.create(case=case, profile=profile and asdict(profile), source=source)
    return entry if profile else None


def _embed_published(entry: Entry) -> None:
    spaces = Space.objects.filter(signature_version=SIGNATURE_VERSION)
    model = current_model() if spaces.exists() else None
    if model and (space := spaces.filter(model=model.identity).first()):
        _embed([entry], space, model)


def _embed(entries: Sequence[Entry], space: Space, model: Model) -> None:
    pairs = [
        (entry, text)
        for entry in entries
        for text in Profile.from_json(entry.profile or {}).signatures()
    ]
    vectors = model.embed([text for _, text in pairs])
    with transaction.atomic():
        # A case can be edited while it is being embedded; its new entry gets vectors of its own.
        current = Entry.objects.filter(pk__in=[entry.pk for entry in entries])
        kept = set(current.select_for_update(no_key=True).values_list("pk", flat=True))
        rows = [
            Vector(space=space, entry=entry, message=_hash(text), embedding=vector)
            for (entry, text), vector in zip(pairs, vectors, strict=True)
            if entry.pk in kept
        ]
        Vector.objects.bulk_create(rows, ignore_conflicts=True)


def _hash(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()

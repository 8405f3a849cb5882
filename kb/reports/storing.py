"""Write reports. The bundle, an imported file and a sync each keep their own record of a thread."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from django.db import transaction

from kb.locks import lock
from kb.reports.models import Report
from matcher.reports import Record, combine

Source = Literal["bundled", "imported", "synced"]
_SOURCES: tuple[Source, ...] = ("bundled", "imported", "synced")


@dataclass(frozen=True)
class Quotation:
    text: str = ""
    url: str = ""
    basis: str = ""


@transaction.atomic
def load_bundled(records: Iterable[Record]) -> Counter[str]:
    """Make these the bundled records. Returns how many were added, updated, removed, unchanged."""
    lock("reports")  # The lock keeps the times of change in the order of their commits.
    earlier = Report.objects.filter(bundled__isnull=False).values_list("key", flat=True)
    return _store("bundled", dict.fromkeys(earlier) | {record.key: record for record in records})


@transaction.atomic
def store(records: Iterable[Record]) -> Counter[str]:
    """Keep a team's records, whether reviewed or synced. Returns counts, as `load_bundled` does."""
    lock("reports")
    given = list(records)
    return _store("imported", {each.key: each for each in given if each.reviewed}) + _store(
        "synced", {each.key: each for each in given if not each.reviewed}
    )


@transaction.atomic
def store_synced(record: Record, quotation: Quotation) -> Counter[str]:
    """Keep what a sync has read of a thread. A fix keeps the release that was found for it."""
    row = Report.objects.filter(key=record.key)
    held = row.values_list("synced", flat=True).first()
    if held and held["fix_url"] == record.fix_url:
        record = record.model_copy(update={"fixed_in": held["fixed_in"]})
    results = store([record])
    row.update(
        quotation=quotation.text, quotation_url=quotation.url, quotation_basis=quotation.basis
    )
    return results


def exportable(bundled_too: bool) -> Iterator[Record]:
    """The records from which `store` makes the same reports on another site."""
    for bundled, imported, synced in Report.objects.order_by("key").values_list(*_SOURCES):
        for data in (imported or (bundled if bundled_too else None), synced):
            if data:
                yield Record.model_validate(data)


def _store(source: Source, records: Mapping[str, Record | None]) -> Counter[str]:
    held = Report.objects.filter(key__in=records).values("key", *_SOURCES)
    before: dict[str, Mapping[str, Any]] = {row["key"]: row for row in held}
    results: Counter[str] = Counter()
    rows, gone = [], []
    for key, record in records.items():
        sources: dict[str, Any] = {name: before.get(key, {}).get(name) for name in _SOURCES}
        data = record.model_dump(mode="json") if record else None
        if data == sources[source] or (source == "imported" and _is_bundled(data, sources)):
            results["unchanged"] += 1
            continue
        results["removed" if not data else "updated" if sources[source] else "added"] += 1
        sources[source] = data
        if shown := _shown(**sources):
            rows.append(Report(key=key, **sources, **shown.model_dump(mode="json")))
        else:
            gone.append(key)
    Report.objects.filter(key__in=gone).delete()
    Report.objects.bulk_create(
        rows,
        batch_size=1000,
        update_conflicts=True,
        unique_fields=["key"],
        update_fields=["changed", *_SOURCES, *Record.model_fields],
    )
    return results


def _is_bundled(data: Any, sources: Mapping[str, Any]) -> bool:
    """A bundled record's copy is not the team's own, and must not hide the next release's."""
    return not sources["imported"] and data == sources["bundled"]


def _shown(bundled: Any, imported: Any, synced: Any) -> Record | None:
    records = [Record.model_validate(data) for data in (imported or bundled, synced) if data]
    return combine(*records) if len(records) == 2 else next(iter(records), None)

"""The home page's lists, for someone who has no log to paste."""

from dataclasses import dataclass
from functools import cache

from django.db.models import Count, Max

from kb.cases.models import Case
from kb.fresh import Fresh
from matcher.casefiles.schema import EVIDENCE_ORDER, Category
from matcher.releases import in_range, is_tip, parse_release, release_named
from matcher.source.names.table import NameRecord, bundled

_TASKS: tuple[tuple[str, Category, str], ...] = (
    ("Installing", "install", ""),
    ("Importing a model", "import", "importers"),
    ("Scheduling", "schedule", "schedules"),
    ("Compiling", "codegen", "codegen"),
    ("Tuning", "tuning", "tuning"),
    ("Deploying", "deploy", "runtimes"),
)
"""What someone was doing, with the category of its cases and the area of its notes."""
_CASES_PER_TASK = 3


@dataclass(frozen=True)
class Task:
    title: str
    category: str
    area: str
    count: int
    cases: list[Case]


@dataclass(frozen=True)
class ReleaseChanges:
    release: str
    previous: str
    moved: list[NameRecord]
    removed: list[NameRecord]
    new_errors: list[Case]
    fixed: list[Case]


@dataclass(frozen=True)
class Overview:
    cases: int
    verified: int
    tasks: list[Task]
    changes: ReleaseChanges


def overview() -> Overview:
    stamp = Case.objects.published().aggregate(Max("updated"), Count("pk"))
    return _overview.get(tuple(stamp.values()))


def _build() -> Overview:
    cases = list(Case.objects.published().defer("prose", "document"))
    # A case that cites many sources has been met by many people.
    cases.sort(key=lambda case: (-len(case.content.sources), EVIDENCE_ORDER.index(case.evidence)))
    tasks = [
        Task(title, category, area, len(found), found[:_CASES_PER_TASK])
        for title, category, area in _TASKS
        if (found := [case for case in cases if case.category == category])
    ]
    verified = sum(case.evidence == "verified" for case in cases)
    return Overview(len(cases), verified, tasks, _changes(cases))


def _changes(cases: list[Case]) -> ReleaseChanges:
    previous, release, gone = _newest_release()

    def is_new(case: Case) -> bool:
        ranges = (case.content.affected, *(each.releases for each in case.content.messages))
        return any(in_range(release, each) and not in_range(previous, each) for each in ranges)

    return ReleaseChanges(
        release_named(release).short,
        release_named(previous).short,
        moved=[name for name in gone if name.move],
        removed=[name for name in gone if not name.move],
        new_errors=list(filter(is_new, cases)),
        fixed=[
            case for case in cases if parse_release(case.content.fixed_in) == parse_release(release)
        ],
    )


@cache
def _newest_release() -> tuple[str, str, list[NameRecord]]:
    """The last two releases in the table of names, and the public names that the last one lost."""
    table = bundled()
    *_, previous, release = (name for name in table.releases if not is_tip(name))
    gone = {
        name.name: name
        for name in table.matching(r"tvm(\.[^_.]\w*){1,2}")
        if previous in name.releases and release not in name.releases
    }
    # List a removed module, but not its members.
    return previous, release, [gone[key] for key in gone if key.rpartition(".")[0] not in gone]


_overview = Fresh(_build)

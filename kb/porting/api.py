"""POST /port: port one snippet to a later release, and run the result."""

from dataclasses import asdict

from django.http import HttpRequest
from ninja import Field, Router, Schema

from kb.accounts.access import require
from kb.accounts.limits import throttle
from kb.accounts.refusals import Rejected
from kb.cases.models import Case
from kb.cases.presenting import absolute_url
from kb.runs import host
from kb.runs.api import REFUSALS, accept
from kb.runs.models import Worker
from kb.runs.schemas import Accepted
from kb.runs.submission import Submission
from matcher.diffs import make_diff
from matcher.releases import series_of
from runner import bounded
from runner.editing.results import NotPortable
from runner.runtimes.store import BUNDLED

router = Router(tags=["Porting"])
NEWEST = "0.27"


class PortIn(Schema):
    snippet: str
    to: str = Field(NEWEST, description="The release to port to.")
    run: bool = Field(False, description="Also run the result on that release.")


class LeftToDo(Schema):
    line: int
    name: str
    reason: str
    case: str | None = Field(description="The slug of the case that says what to do.")
    url: str | None


class PortOut(Schema):
    source: str
    diff: str
    changes: list[str]
    left: list[LeftToDo] = Field(description="What has no sure successor, by its line in `source`.")
    run: Accepted | None = None
    not_run: str = Field(default="", description="Why a run that was asked for did not start.")


@router.post("/port", response={200: PortOut, **REFUSALS}, operation_id="port")
def port_snippet(request: HttpRequest, body: PortIn) -> PortOut:
    """Give TVM's old names their new ones. Nothing is stored unless the result is run."""
    if body.run:
        require(request, "run")
    throttle(request, "run")
    return port(request, body)


def port(request: HttpRequest, given: PortIn) -> PortOut:
    """Raises Rejected."""
    if len(given.snippet) > bounded.MAX_CHARACTERS:
        most = f"{bounded.MAX_CHARACTERS // 1024} KB"
        raise Rejected(f"A snippet can be {most} at most. `tvmkb port` takes any file.", 413)
    try:
        ported = bounded.port(given.snippet.removeprefix("\ufeff"), given.to[:40])
    except NotPortable as problem:
        raise Rejected(str(problem)) from None
    links = {
        slug: absolute_url(request, f"/cases/{slug}/")
        for slug in {each.case for each in ported.left}
        if Case.objects.named(slug).exists()
    }
    left = [
        LeftToDo.model_validate(
            asdict(each) | {"case": each.case or None, "url": links.get(each.case)}
        )
        for each in ported.left
    ]
    diff = make_diff(given.snippet, ported.source)
    result = PortOut(source=ported.source, diff=diff, changes=list(ported.changes), left=left)
    if given.run and (runtime := runtime_with(given.to)):
        result.run = accept(request, Submission(snippet=ported.source, runtime=runtime))
    elif given.run:
        result.not_run = f"No runtime here has TVM {given.to}."
    return result


def runtime_with(release: str) -> str:
    versions = {name: name for name in BUNDLED}
    versions |= {runtime.name: runtime.tvm_version for runtime in host.store().installed()}
    for worker in Worker.objects.alive():
        versions |= worker.versions
    wanted = series_of(release)
    return next((name for name, version in versions.items() if series_of(version) == wanted), "")

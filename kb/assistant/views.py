"""Views for a run's prompt for a chat model, and for drafting a case with the assistant."""

import re
from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from kb.accounts.access import requires
from kb.accounts.limits import throttle
from kb.accounts.repeats import once
from kb.cases.models import Revision
from kb.cases.naming import shortened
from kb.cases.presenting import site_url
from kb.curation import defaults, initial_data, review
from kb.imports.models import Lead
from kb.imports.views import find_lead
from kb.pastes.answering import consult
from kb.runs import access
from kb.runs.submission import Submission, start
from matcher.replies import brief
from matcher.text import markdown

_PARAGRAPHS = re.compile(r"(?s)\W*Cause\W+(?P<cause>.+?)\n\W*Fix[:*\s]+(?P<fix>.+)")


@require_safe
def run_brief(request: HttpRequest, run_id: UUID) -> HttpResponse:
    run = access.find(run_id)
    if not run.original:
        raise Http404
    throttle(request, "paste")
    failed = run.steps.filter(runtime=run.result.runtime).exclude(exit_code=0).exclude(stderr="")
    step = failed.last() if run.result.next_error else failed.first()
    log = step.stderr if step and step.stderr.strip() else run.result.error or run.detail
    answer = consult(log, run.result.tvm_version, site_url(request))
    context = {"run": run, "brief": brief(answer, run.original)}
    return access.keep_private(render(request, "assistant/brief.html", context))


@require_POST
@requires("propose")
@once
def draft_case(request: HttpRequest, run_id: UUID) -> HttpResponse:
    """Save what the assistant found as a draft. Only a curator's verification gives it evidence."""
    run, author = access.find(run_id), review.person(request)
    if not run.assist.get("text"):
        raise Http404
    throttle(request, "write")
    data = initial_data.from_run(run)
    if run.outcome != "fix_confirmed":
        data.pop("fixes", None)
    if not run.snippet:
        del data["reproduction"]
    if lead := Lead.objects.filter(pk=run.assist.get("lead")).first():
        data |= {key: lead.data[key] for key in ("title", "sources") if key in lead.data}
    parts = _PARAGRAPHS.match(run.assist["text"])
    cause, remedy = (parts["cause"], parts["fix"]) if parts else (run.assist["text"], "")
    fix = {"body": remedy.strip()} | data.get("fixes", [{}])[0]
    data = {"title": shortened(defaults.summary_of(cause), 80)} | data
    data = defaults.completed(data | {"cause": cause.strip(), "fixes": [fix]})
    note = f"Drafted by the model {run.assist['model']}; its words are not checked"
    revision = review.save(data, None, author, note, Revision.State.DRAFT)
    return redirect("edit", revision.pk)


@require_POST
@requires("import")
@once
def ask_about_thread(request: HttpRequest, pk: UUID, lead_id: int) -> HttpResponse:
    """Start a run on an imported thread's error and code. Its page then offers the draft."""
    _, lead = find_lead(request, pk, lead_id)
    throttle(request, "run")
    code = lead.data.get("reproduction", {}).get("code", "")
    version = "".join(lead.versions[:1])
    answers = "\n\n".join(fix["body"] for fix in lead.data.get("fixes", []))
    thread = answers and f"## The answer in the asker's thread\n\n{markdown.block(answers)}"
    given = Submission(snippet=code, log=lead.message, tvm_version=version, assist=True)
    run, _ = start(request, given, assist={"lead": lead.pk, "thread": thread})
    return redirect(run)

"""What a small team did with its site. Each release's fixture is this story, as it stored it."""

import datetime
import uuid

from django.conf import settings
from django.core.management import call_command

from kb.accounts.models import Token, hashed
from kb.cases import revising
from kb.cases.bundled import load_bundled
from kb.cases.models import Case, Verification
from kb.curation import review
from kb.pastes.models import Feedback, Paste
from kb.reports.storing import store
from kb.runs.executing import execute_run
from kb.runs.models import Run
from matcher.casefiles.reading import read_case
from matcher.reports import Record
from tests import factories

EDITED, UNTOUCHED = "conv-kernel-size-omitted", "rpc-broken-pipe"
OUR_NOTE = "Ask the kernels team before you change it."
TOKEN = "tvmkb_upgrade-test"
PASTE, RUN = "1" * 32, uuid.UUID(int=2)
NEVER = datetime.datetime(2999, 1, 1, tzinfo=datetime.UTC)


def play():
    curator, contributor, _ = map(factories.user, ("curator", "contributor", "reader"))
    Token.objects.create(user=contributor, name="Nightly", digest=hashed(TOKEN))

    load_bundled([read_case(settings.BUNDLED_CASES / slug) for slug in (EDITED, UNTOUCHED)])
    bundled = Case.objects.get(slug=EDITED)
    edit = bundled.content.model_copy(update={"still_failing": OUR_NOTE})
    revising.publish(revising.draft(edit, bundled, curator, "Add our advice"))

    case = factories.published("gadget")
    better = factories.content(
        cause="No gadget is attached → «widget» stops.", **factories.PROVABLE
    )
    revising.publish(revising.draft(better, case, contributor, "Add a reproduction"))
    revising.rename(case, "widget-needs-gadget")
    case.record(factories.proof(better), Verification.Origin.CLAIMED)
    revising.draft({"title": "Half written"}, author=contributor)
    proposal = review.save({"title": "Vague"}, None, review.Person(contributor), "", "proposed")
    review.answer(proposal, review.Person(curator), "sent back", "Say more.")
    store([Record(url="https://example.org/t/1", title="Our report", error="TVMError: no cogs")])

    log = factories.WIDGET_LOG.replace("/home/alice/", "")
    Paste.objects.create(id=PASTE, log=log, headline="Widget", sent_in=True, expires_at=NEVER)
    Feedback.objects.create(case=case, visitor="user-3", fixed=True)

    run = factories.queued_run("print(6 * 7)\n", "user-2", runtime="relay-0.19", diagnose=True)
    Run.objects.filter(pk=run.pk).update(id=RUN, expires_at=NEVER)
    execute_run(str(RUN))
    said = {"model": "openai:ours", "site": "", "text": "Cause: Six sevens.", "problem": ""}
    Run.objects.filter(pk=RUN).update(assist=said)
    call_command("reindex")

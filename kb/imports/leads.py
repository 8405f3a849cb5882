"""A lead is one error of one thread.

It becomes a draft. If a case already has the error, the thread is offered as its source instead.
"""

from dataclasses import asdict
from typing import Any

from django.db import transaction

from kb.accounts.models import User
from kb.cases import revising
from kb.cases.models import Case, Revision
from kb.curation import review, webhook
from kb.imports import drafting
from kb.imports.details import code_blocks, extract_details
from kb.imports.models import Item, Lead
from kb.imports.threads import Thread
from kb.search.answers import JudgedError, answer
from matcher.logs.prose import trouble
from matcher.logs.types import UnreadableLog
from matcher.text.links import thread_key

MOST_PER_THREAD = 4


@transaction.atomic
def import_thread(item: Item, thread: Thread) -> None:
    """Import a thread that has been scrubbed."""
    findings = findings_in(thread)
    details, identity = extract_details(thread), drafting.identity(thread)
    item.state = Item.State.REPEATED
    for place, finding in enumerate(findings or [None]):
        error = finding.error if finding else None
        data = drafting.draft_data(thread, details, error, opening=place == 0)
        lead, created = Lead.objects.get_or_create(
            thread=identity,
            error=drafting.error_key(error.message) if error else "",
            defaults={
                "message": error.headline if error else "",
                "data": data,
                "versions": details.versions,
                "target": details.target,
            },
        )
        if place == 0:
            item.title = data["sources"][0]["title"]
        item.leads.add(lead)
        if created:
            item.state = Item.State.IMPORTED
        if finding and not lead.draft_id:
            lead.offered.add(*_cases_with_error(finding, lead))
            if created and not lead.offered.exists():
                make_draft(lead, item.job.author)
    item.address = thread.url or item.address
    item.facts, item.saved, item.problem = asdict(details), None, ""
    item.save()


def findings_in(thread: Thread) -> list[JudgedError]:
    """The thread's errors, in the order in which they appear."""
    try:
        findings = answer(thread.text).findings
    except UnreadableLog:
        return []
    blocks = " ".join(" ".join(code_blocks(thread.text)).split())
    real = [finding for finding in findings if _is_error(finding, blocks)]
    errors = [finding for finding in real if finding.error.kind != "warning"]
    return sorted(errors or real, key=lambda finding: finding.error.block.start)[:MOST_PER_THREAD]


def _is_error(finding: JudgedError, blocks: str) -> bool:
    """Whether the finding is a real error.

    The log reader offers a line of discussion when it finds nothing better.
    """
    error = finding.error
    if error.kind != "message" or finding.claimed:
        return True
    return bool(trouble(error.message)) and error.message[:60] in blocks


def _cases_with_error(finding: JudgedError, lead: Lead) -> list[Case]:
    if finding.claimed:
        matches = finding.matches[:1] if finding.verdict == "known" else finding.matches
        return [match.case for match in matches]
    drafted = Lead.objects.filter(error=lead.error, draft__status=Case.Status.DRAFT)
    cases = (other.draft for other in drafted.select_related("draft"))
    return [case for case in cases if case and case.open_revision()][:1]


@transaction.atomic
def make_draft(lead: Lead, author: User | None) -> Case:
    """The draft case for a lead. It is made on the first call, and returned on later ones."""
    lead.refresh_from_db(from_queryset=Lead.objects.select_for_update())
    if lead.draft and lead.draft.current_revision():
        return lead.draft
    data = drafting.with_runnable_code(lead.data, lead.versions, lead.target)
    seen = f"; it names TVM {', '.join(lead.versions)}" if lead.versions else ""
    lead.draft = revising.draft(data, lead.draft, author, f"Imported from a thread{seen}").case
    lead.save(update_fields=["draft"])
    return lead.draft


def cites(data: dict[str, Any], lead: Lead) -> bool:
    ours = lead.data["sources"][0]
    key, title = thread_key(ours["url"]), ours["title"].casefold()
    for source in data.get("sources", []):
        theirs = thread_key(source.get("url", ""))
        if key == theirs if key and theirs else title == source.get("title", "").casefold():
            return True
    return False


@transaction.atomic
def add_source(lead: Lead, case: Case, author: User | None, publish: bool) -> None:
    """Cite the thread in a case: at once for a curator, and otherwise as a proposal."""
    revising.lock()
    case.refresh_from_db()
    earlier = case.current_revision()
    if earlier is None or case.merged_into_id or cites(earlier.data, lead):
        return
    if earlier.state == Revision.State.PUBLISHED and not publish and is_proposed(lead, case):
        return
    sources = [*earlier.data.get("sources", []), lead.data["sources"][0]]
    state = Revision.State.PROPOSED if case.revision else earlier.state
    data = earlier.data | {"sources": sources}
    revision = review.save(data, earlier, review.Person(author), "Cite an imported thread", state)
    if case.revision and publish:
        review.publish(revision)
    elif case.revision:
        webhook.announce(revision)


def is_proposed(lead: Lead, case: Case) -> bool:
    proposals = case.revisions.filter(state=Revision.State.PROPOSED)
    return any(cites(proposal.data, lead) for proposal in proposals)

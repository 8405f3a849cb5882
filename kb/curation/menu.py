"""The counts that the menu shows."""

from typing import Any

from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from kb.accounts.access import can
from kb.cases.models import Revision
from kb.curation import sent_in
from kb.curation.review import person


def template_context(request: HttpRequest) -> dict[str, Any]:
    return {"to_do": SimpleLazyObject(lambda: _counts(request))}


def _counts(request: HttpRequest) -> dict[str, int]:
    own = Revision.objects.filter(person(request).authorship)
    counts = {"sent_back": own.filter(state=Revision.State.SENT_BACK).count()}
    if can(request, "curate"):
        counts["proposed"] = Revision.objects.filter(state=Revision.State.PROPOSED).count()
        counts["sent_in"] = sent_in.waiting().count()
    return counts

"""Fills a throwaway database with invented cases, and measures its vector index.

Run by benchmarks.scale, in that database's environment: python -m benchmarks.crowd MESSAGES
"""

import sys
import time
from collections import Counter
from contextlib import redirect_stdout

import django
from django.core.management import call_command
from django.db import connection, transaction

from benchmarks.pastes import Pastes
from matcher.casefiles.schema import CaseContent, Message
from matcher.text.masking import signature

_MESSAGES_EACH = 10
_QUERIES = 200


def fill(messages: int, model: CaseContent, pastes: Pastes) -> None:
    from kb.cases.models import Case, Revision

    cases, revisions = [], []
    for number in range(messages // _MESSAGES_EACH):
        title, summary, *texts = (pastes.invented_message() for _ in range(_MESSAGES_EACH + 2))
        content = CaseContent(
            title=title[:200],
            summary=summary[:250],
            category=model.category,
            messages=tuple(Message(text=f"{text} <*>") for text in texts),
            cause=model.cause,
            fixes=(model.fixes[0].model_copy(update={"patched": ""}),),
        )
        case = Case(slug=f"invented-{number}", status=Case.Status.PUBLISHED)
        case.copy_fields(content, verified=False)
        cases.append(case)
        data = content.model_dump(mode="json")
        revisions.append(Revision(case=case, data=data, digest=content.digest(), state="published"))
    with transaction.atomic():
        Case.objects.bulk_create(cases, batch_size=500)
        Revision.objects.bulk_create(revisions, batch_size=500)
        with connection.cursor() as cursor:
            cursor.execute(
                """UPDATE cases_case SET revision_id = revision.id FROM cases_revision revision
                WHERE revision.case_id = cases_case.id AND cases_case.revision_id IS NULL"""
            )


def recall(pastes: Pastes) -> float:
    """The part of an exact scan's neighbours that the index finds, at the site's own settings."""
    from kb.search.embedder import current_model
    from kb.search.models import Space
    from kb.search.snapshot import NEIGHBOURS

    model, space = current_model(), Space.objects.get()
    if model is None:
        sys.exit("The model is not available.")
    vectors = model.embed([signature(pastes.invented_message()) for _ in range(_QUERIES)])

    def neighbours() -> list[Counter[str]]:
        return [Counter(case for case, _ in space.nearest(each, NEIGHBOURS)) for each in vectors]

    indexed = neighbours()
    with transaction.atomic():
        space.drop_index()
        exact = neighbours()
        transaction.set_rollback(True)
    found = sum((one & other).total() for one, other in zip(indexed, exact, strict=True))
    return found / (_QUERIES * NEIGHBOURS)


def main() -> None:
    django.setup()
    from kb.cases.models import Case
    from kb.search.models import Space

    bundled = [case.content for case in Case.objects.published()]
    pastes = Pastes(bundled, seed=1)
    fill(int(sys.argv[1]), bundled[0], pastes)
    Space.objects.get().drop_index()  # As after a change of model: fill first, then build.
    started = time.perf_counter()
    with redirect_stdout(sys.stderr):
        call_command("reindex")
        print(f"Re-indexed in {time.perf_counter() - started:.0f} s.")
    print(recall(pastes))


if __name__ == "__main__":
    main()

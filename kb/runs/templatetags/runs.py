from typing import Any

from django import template
from django.conf import settings

from kb.runs import assistance, attachments, queue, wording
from kb.runs.models import Worker

register = template.Library()
register.simple_tag(assistance.destination, name="assistant_destination")
register.filter("outcome_headline", lambda outcome: wording.OUTCOMES[outcome])
register.filter(wording.headline)
register.filter(wording.how_far)


@register.simple_tag
def run_terms() -> dict[str, Any]:
    """What a visitor should know before submitting a run."""
    problems = list(Worker.objects.alive().values_list("problem", flat=True))
    return {
        "runtimes": queue.runtime_names(),
        "files": attachments.MAX_FILES,
        "bytes": attachments.max_bytes(),
        "limit": attachments.limit_in_words(),
        "days": settings.RETENTION_DAYS,
        "problem": problems[0] if problems and all(problems) else "",
    }

"""Who may ask the assistant, and how often. `kb.assistant` does the asking."""

from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest

from kb.accounts.limits import count, visitor
from kb.accounts.refusals import Rejected
from kb.cases.presenting import site_url
from kb.runs.models import EVERY_RUNTIME, Run


def destination() -> str:
    """The model and its host, for display; empty if the site has no assistant."""
    provider, _, name = settings.ASSISTANT_MODEL.partition(":")
    if settings.ASSISTANT_URL and settings.ASSISTANT_MODEL:
        host = urlsplit(settings.ASSISTANT_URL).hostname
        return f"{settings.ASSISTANT_MODEL.removeprefix('openai:')} at {host}"
    return f"{name} at {provider}" if name else str(provider)


def allow(request: HttpRequest, run: Run, secret_warnings: list[str]) -> None:
    """Let a run, not yet saved, ask the assistant, and count it. Raises Rejected."""
    if not settings.ASSISTANT_MODEL:
        raise Rejected("This site has no assistant. Its operator can set TVMKB_ASSISTANT_MODEL.")
    if settings.ACCESS != "local" and not request.user.is_authenticated:
        raise Rejected("The assistant needs an account. Sign in, or send a token.", 403)
    if run.asked_runtime == EVERY_RUNTIME or run.edit:
        raise Rejected("The assistant works on one runtime, and makes its own edit.")
    if secret_warnings:
        raise Rejected(" ".join([*secret_warnings, "Take it out: nothing was sent to the model."]))
    for key, most, whose in (
        (visitor(request), settings.ASSISTANT_DAILY, "You have"),
        ("site", settings.ASSISTANT_SITE_DAILY, "This site has"),
    ):
        used, seconds = count(f"assistant:{key}", "1 day")
        if used > most:
            said = f"{whose} asked the assistant {most} times in a day."
            wait = int(seconds) + 1
            raise Rejected(f"{said} Try again in {wait // 3600 + 1} hours.", 429, wait)
    run.assist |= {"model": settings.ASSISTANT_MODEL, "site": site_url(request)}

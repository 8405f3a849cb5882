"""Protect forms against double submission and against edits based on stale data."""

from functools import wraps

from django.contrib import messages
from django.core.cache import cache
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.crypto import salted_hmac

from kb.accounts.access import Guarded, P
from kb.locks import lock

REMEMBERED_SECONDS = 120
_HAD_EFFECT = (302, 409)
"""The editor answers 409 when it has saved an edit but not published it."""


class Stale(Exception):
    """The data changed after the form was shown. ``page`` shows the current data."""

    def __init__(self, text: str, page: str) -> None:
        super().__init__(text)
        self.page = page


def once(view: Guarded[P]) -> Guarded[P]:
    """Run a POST in one transaction. A repeat of the same form gets the first response."""

    @wraps(view)
    def guarded(request: HttpRequest, /, *args: P.args, **kwargs: P.kwargs) -> HttpResponse:
        if request.method != "POST":
            return view(request, *args, **kwargs)
        try:
            with transaction.atomic():
                key = fingerprint(request)
                lock(key)
                if (first := cache.get(key)) is None:
                    response = view(request, *args, **kwargs)
                    # Each page has its own CSRF token, so a new submission differs from a repeat.
                    is_from_a_page = "csrfmiddlewaretoken" in request.POST
                    if response.status_code not in _HAD_EFFECT or not is_from_a_page:
                        return response
                    first = response, _take_messages(request, response)
                    cache.set(key, first, REMEMBERED_SECONDS)
                return _with_messages(request, *first)
        except Stale as stale:
            return _with_messages(
                request, HttpResponseRedirect(stale.page), [(messages.ERROR, str(stale))]
            )

    return guarded


def require_unchanged(request: HttpRequest, version: str, what: str, page: str) -> None:
    """Raise Stale unless the form's ``seen`` equals this version. Read the version under a lock."""
    if request.POST.get("seen") != version:
        said = f"Nothing was done: {what} changed after you opened the page. This is how it is now."
        raise Stale(said, page)


def fingerprint(request: HttpRequest) -> str:
    """A hash that two requests share only if one visitor sent the same form twice."""
    sent = repr((request.path, request.user.pk, sorted(request.POST.lists())))
    return "form-" + salted_hmac("form", ascii(sent), algorithm="sha256").hexdigest()


def _take_messages(request: HttpRequest, response: HttpResponse) -> list[tuple[int, str]]:
    """Take a redirect's pending flash messages. A rendered page has already shown its own."""
    queue = messages.get_messages(request) if response.status_code == 302 else ()
    return [(each.level, each.message) for each in queue]


def _with_messages(
    request: HttpRequest, response: HttpResponse, said: list[tuple[int, str]]
) -> HttpResponse:
    # The browser may have taken the first response's messages before it dropped that response.
    for level, text in dict.fromkeys([*_take_messages(request, response), *said]):
        messages.add_message(request, level, text)
    return response

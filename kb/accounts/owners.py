"""The owner of a run, a shared paste or feedback: an account, or else a browser.

A browser is identified by a random key in a cookie. Only the key's hash is stored. The IP address
is never used, because many people share one and a person's address changes.
"""

import datetime
import hashlib
import secrets

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from kb.accounts.access import can
from kb.accounts.refusals import View

COOKIE = "tvmkb_owner"
_NEW_KEY = "tvmkb.new_owner_key"


def owner(request: HttpRequest) -> str:
    """The owner id to store with an object that this request creates."""
    if request.user.is_authenticated:
        return f"user-{request.user.pk}"
    return _browser_id(request.META.setdefault(_NEW_KEY, _key(request)))


def owns(request: HttpRequest, name: str) -> bool:
    """Whether the request may cancel or delete this owner's objects. Curators always may."""
    return made(request, name) or can(request, "curate")


def made(request: HttpRequest, name: str) -> bool:
    """Whether the request comes from the account or browser with this owner id."""
    return name in own_names(request)


def own_names(request: HttpRequest) -> list[str]:
    """The owner ids of the request's account and browser, if it has them."""
    names = [f"user-{request.user.pk}"] if request.user.is_authenticated else []
    return [*names, _browser_id(key)] if (key := request.COOKIES.get(COOKIE)) else names


def remember_browser(get_response: View) -> View:
    """Set the cookie on every page with a form, so that both requests of a double click have it."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if _NEW_KEY in request.META or settings.CSRF_COOKIE_NAME in response.cookies:
            response.set_cookie(
                COOKIE,
                request.META.get(_NEW_KEY) or _key(request),
                max_age=datetime.timedelta(days=max(365, settings.RETENTION_DAYS)),
                httponly=True,
                samesite="Lax",
                secure=settings.SESSION_COOKIE_SECURE,
            )
        return response

    return middleware


def _key(request: HttpRequest) -> str:
    key = request.COOKIES.get(COOKIE, "")
    return key if len(key) == 32 and key.isascii() and key.isalnum() else secrets.token_hex(16)


def _browser_id(key: str) -> str:
    return "browser-" + hashlib.sha256(key.encode(errors="replace")).hexdigest()[:32]

"""Middleware that checks access on every request, so that no view can skip the check."""

import re
from ipaddress import ip_address

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from kb.accounts.models import Token, hashed
from kb.accounts.refusals import View, ask_to_sign_in, is_api, refuse

_FORWARDING = ("HTTP_FORWARDED", "HTTP_X_FORWARDED_", "HTTP_X_REAL_IP", "HTTP_VIA")
PROBES = ("/healthz", "/readyz", "/metrics")
_BEFORE_SIGN_IN = (
    "/healthz",
    "/readyz",
    "/accounts/login/",
    "/accounts/signup/",
    "/accounts/password/reset/",
    "/accounts/inactive/",
    "/accounts/oidc/",
    "/accounts/3rdparty/",
)


def loopback_only(get_response: View) -> View:
    """In local mode nobody signs in, so accept only requests from this machine."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if settings.ACCESS == "local" and not _is_direct(request):
            reason = "This site is local: it answers only on this machine, and not through a proxy."
            return refuse(request, 403, f"{reason} To serve others, set TVMKB_ACCESS.")
        if request.path in PROBES and (settings.ACCESS != "local" or _names_an_address(request)):
            # Health checks may use any host name. That is safe, since they build no links.
            request.META["HTTP_HOST"] = "localhost"
        try:
            request.get_host()
        except DisallowedHost:
            reason = "This site is not served under that name. See TVMKB_ACCESS and TVMKB_URL."
            return refuse(request, 400, reason)
        return get_response(request)

    return middleware


def admit(get_response: View) -> View:
    """Check API tokens and origins, and ask for sign-in on a private site."""

    def middleware(request: HttpRequest) -> HttpResponse:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() == "bearer" and (is_api(request) or request.path == "/metrics"):
            if not _use_token(request, secret.strip()):
                return refuse(request, 401, "This token is unknown or revoked.")
        elif is_api(request) and request.method not in ("GET", "HEAD") and _is_foreign(request):
            return refuse(request, 403, "Another site's page cannot call this API.")
        closed = settings.ACCESS == "private" and not request.path.startswith(_BEFORE_SIGN_IN)
        if closed and not request.user.is_authenticated:
            return ask_to_sign_in(request)
        return get_response(request)

    return middleware


def _is_direct(request: HttpRequest) -> bool:
    if any(name.startswith(_FORWARDING) for name in request.META):
        return False
    try:
        return ip_address(request.META.get("REMOTE_ADDR", "")).is_loopback
    except ValueError:
        return False


def _names_an_address(request: HttpRequest) -> bool:
    """Whether the Host header is an IP address.

    DNS rebinding lets another site's page reach this machine by a name, but not by an address.
    """
    return (
        re.fullmatch(r"([\d.]+|\[[\da-fA-F:.]+\])(:\d+)?", request.META.get("HTTP_HOST", ""))
        is not None
    )


def _is_foreign(request: HttpRequest) -> bool:
    """Whether the browser says that the request comes from another origin.

    The API has no CSRF token, so it relies on this check.
    """
    if request.headers.get("Sec-Fetch-Site", "same-origin") not in ("same-origin", "none"):
        return True
    own = f"{request.scheme}://{request.get_host()}"
    return request.headers.get("Origin", own) not in (own, *settings.CSRF_TRUSTED_ORIGINS)


def _use_token(request: HttpRequest, secret: str) -> bool:
    tokens = Token.objects.filter(digest=hashed(secret), user__is_active=True)
    token = tokens.select_related("user").first()
    if token is None:
        return False
    if token.last_used != timezone.localdate():
        tokens.update(last_used=timezone.localdate())
    request.user = token.user
    return True

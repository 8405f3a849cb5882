"""Every route, in every mode and role. A new route is closed to all until it is listed here."""

import re
import uuid

import pytest
from django.contrib.auth import SESSION_KEY
from django.urls import URLResolver, get_resolver
from django.utils.regex_helper import normalize

from tests import factories

ANYONE = (
    r"/$|/(healthz|readyz|robots.txt|feed.xml|sitemap.xml)$|/(cases|reports|p|port|share|yours|feedback)/"
    r"|/api/v1/($|docs|openapi.json|match|search|cases|reports|names|port|runs/|runtimes)"
    r"|/runs/(?!verify|[\w-]+/draft)|/errors/"
    r"|/accounts/(login|logout|signup|inactive|oidc|link|email|confirm-email|password/reset)"
    r"|/accounts/(3rdparty|social)/(login|signup)|/accounts/social/connections"
)
SIGNED_IN = r"/accounts/($|tokens|password|reauthenticate|3rdparty)"
RUNNERS = r"/api/v1/runs$"
CONTRIBUTORS = (
    r"/curate/($|new|preview|revisions/\d+/($|discard)|cases/[\w-]+/($|edit)|import/(?!sources))"
    r"|/runs/[\w-]+/draft"
)
ROLES = [None, "reader", "contributor", "curator"]


def paths(resolver=None, prefix="/"):
    for entry in (resolver or get_resolver()).url_patterns:
        template, names = normalize(entry.pattern.regex.pattern)[0]
        kinds = {name: type(each).__name__ for name, each in entry.pattern.converters.items()}
        samples = {"UUIDConverter": uuid.UUID(int=1), "IntConverter": 1}
        path = prefix + template % {name: samples.get(kinds.get(name), "1") for name in names}
        yield from paths(entry, path) if isinstance(entry, URLResolver) else [path]


def is_refusal(response):
    to_sign_in = response.get("Location", "").startswith("/accounts/login/?next=")
    return to_sign_in or response.status_code in (401, 403)


def allowed(path, mode, role):
    if role == "curator" or re.match(ANYONE, path):
        return True
    if re.match(RUNNERS, path):
        return bool(role) or mode == "local"
    if re.match(CONTRIBUTORS, path):
        return role == "contributor"
    return bool(role and re.match(SIGNED_IN, path))


def visit(client, path, account):
    """The responses to each method that the route takes."""
    responses = []
    for method in ("get", "post"):
        as_json = {"content_type": "application/json"} if path.startswith("/api/") else {}
        responses.append(getattr(client, method)(path, {"snippet": ""}, **as_json))
        if account and SESSION_KEY not in client.session:  # The route has signed us out.
            client.force_login(account)
    assert all(response.status_code < 500 or "ready" in path for response in responses), path
    return [response for response in responses if response.status_code != 405]


@pytest.mark.parametrize("role", ROLES)
@pytest.mark.parametrize("mode", ["local", "public", "private"])
def test_each_route_admits_just_whom_it_should(client, db, settings, mode, role):
    settings.ACCESS, settings.RATE_LIMITS = mode, False
    if account := role and factories.user(role):
        client.force_login(account)
    # The first two take secrets of their own; the last is an error page, always 401.
    routes = set(paths()) - {"/accounts/link/1/", "/metrics", "/accounts/3rdparty/login/error/"}
    assert len(routes) > 40
    for path in sorted(routes):
        refusals = [is_refusal(response) for response in visit(client, path, account)]
        if mode == "private" and not role:
            door = r"/(healthz|readyz)$"
            door += r"|/accounts/(login|signup|inactive|oidc|3rdparty|password/reset)/"
            assert re.match(door, path) or all(refusals), path
        elif not allowed(path, mode, role):
            assert all(refusals), path
        elif mode == "local" or role or not path.startswith("/runs/"):
            assert not any(refusals), path


def test_a_private_site_shows_a_stranger_nothing_of_a_case(client, db, settings):
    settings.ACCESS = "private"
    case = factories.published()
    for path in ("/", "/cases/", case.get_absolute_url(), "/feed.xml", "/sitemap.xml", "/nothing"):
        page = client.get(path, follow=True)
        assert page.resolver_match.url_name == "account_login"
        assert case.title not in page.text and "og:" not in page.text
    assert client.get("/api/v1/cases").status_code == 401


def test_an_operator_can_open_proposing_but_never_publishing(client, db, settings):
    settings.ACCESS, settings.OPEN_TO_ALL = "public", ["propose"]
    assert client.get("/curate/new/").status_code == 200
    assert is_refusal(client.post("/curate/new/", {"action": "publish"}))

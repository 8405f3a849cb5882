"""Whatever is sent to the API, a form or an address, the answer is never a server error."""

import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import quote, urlencode, urljoin, urlsplit

import pytest
from django.db import transaction

from kb.accounts.models import Token
from kb.cases import revising
from kb.pastes.models import Paste
from tests import factories
from tests.factories import queued_run
from tests.kb.accounts.test_routes import paths

BAD = ("", "a\0b", "9" * 5000, "-1", "²", " \n", "\udcff{{<'\"%s\\")


@pytest.fixture(autouse=True)
def _no_limits(settings):
    settings.RATE_LIMITS = False


@pytest.mark.slow
def test_schemathesis_finds_no_fault_in_the_api(live_server, transactional_db, tmp_path):
    factories.published()
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
    command = [Path(sys.executable).with_name("schemathesis"), "run", "--checks", checks]
    command += ["--seed=1", "--max-examples=20", "--phases=coverage,fuzzing", "--no-shrink"]
    command += ["--request-timeout=60", "--suppress-health-check=all"]
    schema = f"{live_server.url}/api/v1/openapi.json"
    done = subprocess.run([*command, schema], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


class Forms(HTMLParser):
    """Each form of a page as (method, action, fields)."""

    def __init__(self, page):
        super().__init__()
        self.path, self.found, self.open = page.request["PATH_INFO"], [], None
        self.feed(page.text)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "form":
            action = urlsplit(urljoin(self.path, given.get("action") or "")).path
            self.found.append((given.get("method", "get"), action, {}))
        elif tag == "option" and "selected" in given:
            self.found[-1][2][self.open] = given.get("value", "")
        elif tag in ("input", "textarea", "select", "button") and "name" in given and self.found:
            self.open = given["name"]
            self.found[-1][2][self.open] = given.get("value") or ""

    def handle_data(self, data):
        if self.lasttag == "textarea" and data.strip():
            self.found[-1][2][self.open] += data


@pytest.fixture
def site(db, client, settings):
    """A curator's pages, on a site that has one of everything."""
    settings.ACCESS = "public"
    client.force_login(curator := factories.user("curator"))
    client.raise_request_exception = False
    Token.issue(curator, "One")
    factories.user("reader")
    case = factories.published(**factories.PROVABLE)
    draft = revising.draft(case.content, case, curator)
    paste = Paste.objects.create(log=factories.WIDGET_LOG, sent_in=True)
    run = queued_run()
    pages = [each.get_absolute_url() for each in (case, paste, run)]
    pages += [f"/curate/revisions/{draft.pk}/", f"/curate/cases/{case.slug}/", "/curate/"]
    pages += ["/", "/cases/", "/runs/new/", "/accounts/", "/accounts/people/", "/curate/import/"]
    return pages


def fails(client, method, action, fields):
    body = urlencode(fields, errors="surrogateescape")
    with transaction.atomic():
        if method == "get":
            response = client.get(action, QUERY_STRING=body)
        else:
            response = client.post(action, body, "application/x-www-form-urlencoded")
            if response.status_code == 302:  # What was stored must also be fit to show.
                response = client.get(response["Location"])
        transaction.set_rollback(True)
    return response.status_code >= 500


def test_no_value_in_any_field_breaks_a_form(site, client):
    pages = [client.get(path) for path in site]
    pages += [type(client)().get(f"/accounts/{name}/") for name in ("login", "signup")]
    forms = {(m, a): fields for page in pages for m, a, fields in Forms(page).found}
    del forms["post", "/accounts/logout/"]
    assert len(forms) > 15
    broken = []
    for (method, action), fields in forms.items():
        fields.pop("csrfmiddlewaretoken", None)
        trials = [{}, *(dict.fromkeys(fields, value) for value in BAD)]
        # The editor has some sixty fields; each meets two of the values, and others meet all.
        for name in fields:
            values = BAD[1:3] if len(fields) > 20 else BAD
            trials += [fields | {name: value} for value in values]
        broken += [
            (action, {name: text[:9] for name, text in trial.items() if fields[name] != text})
            for trial in trials
            if fails(client, method, action, trial)
        ]
    assert not broken


def test_no_address_or_query_breaks_a_page(site, client):
    names = ("q", "page", "p", "run", "example", "tvm_version", "next", "seen", "limit", "offset")
    broken = []
    for path in {*site, *paths()} - {"/accounts/logout/"}:
        for value in BAD[1:]:
            odd = path.replace("/1/", f"/{quote(value, errors='surrogateescape')}/")
            if fails(client, "get", path, dict.fromkeys(names, value)):
                broken.append((path, value[:9]))
            if odd != path and any(fails(client, method, odd, {}) for method in ("get", "post")):
                broken.append(odd[:60])
    assert not broken

import pytest

from kb.accounts.models import SignInLink, Token
from tests import factories

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    "request_of",
    [
        {"REMOTE_ADDR": "192.0.2.7"},
        {"HTTP_X_FORWARDED_FOR": "127.0.0.1"},
        {"HTTP_X_FORWARDED_HOST": "localhost"},
        {"HTTP_FORWARDED": "for=192.0.2.7"},
        {"HTTP_HOST": "rebound.example"},
    ],
)
def test_a_local_site_refuses_whatever_is_not_direct(client, request_of):
    assert client.get("/").status_code == 200
    assert client.get("/", **request_of).status_code in (400, 403)


@pytest.mark.parametrize(
    "headers",
    [{"Origin": "http://other.example"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}],
)
def test_another_sites_page_cannot_post_to_the_api(client, headers):
    for path in ("/api/v1/runs", "/api/v1/match"):
        response = client.post(path, '{"snippet": "1"}', "text/plain", headers=headers)
        assert response.status_code == 403


def test_the_link_makes_one_curator_once(client, settings):
    replaced, secret = SignInLink.issue(), SignInLink.issue()
    assert client.get(f"/accounts/link/{replaced}/").status_code == 403
    settings.ACCESS = "public"
    assert client.get(f"/accounts/link/{secret}/").status_code == 403
    settings.ACCESS = "local"
    assert "People and roles" in client.get(f"/accounts/link/{secret}/", follow=True).text
    client.logout()
    assert client.get(f"/accounts/link/{secret}/").status_code == 403


def test_a_token_is_kept_hashed_and_works_until_revoked(client, settings):
    settings.ACCESS = "private"
    client.force_login(factories.user())
    secret = client.post("/accounts/", {"name": "laptop"}).context["secret"]
    assert secret not in str(list(Token.objects.values()))
    program = type(client)(headers={"Authorization": f"Bearer {secret}"})
    assert program.get("/api/v1/cases").status_code == 200
    assert program.get("/accounts/").status_code == 302, "a token must not make more tokens"
    client.post(f"/accounts/tokens/{Token.objects.get().pk}/revoke/")
    assert program.get("/api/v1/cases").status_code == 401


def test_a_form_sent_again_does_not_bring_back_a_revoked_token(client):
    client.force_login(factories.user())
    form = {"name": "laptop", "csrfmiddlewaretoken": "one page"}
    secret = client.post("/accounts/", form).context["secret"]
    assert client.post("/accounts/", form).context["secret"] == secret
    client.post(f"/accounts/tokens/{Token.objects.get().pk}/revoke/")
    assert client.post("/accounts/", form).context["secret"] != secret
    headers = {"Authorization": f"Bearer {secret}"}
    assert client.get("/api/v1/cases", headers=headers).status_code == 401


def change(client, person, **fields):
    person.refresh_from_db()
    form = {"seen": person.version, "role": person.role, **fields}
    client.post(f"/accounts/people/{person.pk}/", form)
    person.refresh_from_db()
    assert person.is_active == ("is_active" in fields)


def test_reactivating_an_account_revives_no_session_or_token(client):
    reader, theirs = factories.user(), type(client)()
    theirs.force_login(reader)
    headers = {"Authorization": f"Bearer {Token.issue(reader, 'laptop')[1]}"}
    client.force_login(factories.user("curator"))
    change(client, reader)
    change(client, reader, is_active="on")
    assert client.get("/api/v1/cases", headers=headers).status_code == 401
    assert (theirs.get("/accounts/").status_code, client.get("/accounts/").status_code) == (
        302,
        200,
    )


def test_a_deactivated_accounts_token_stops_working(client):
    reader = factories.user()
    headers = {"Authorization": f"Bearer {Token.issue(reader, 'laptop')[1]}"}
    client.force_login(factories.user("curator"))
    change(client, reader)
    assert client.get("/api/v1/cases", headers=headers).status_code == 401

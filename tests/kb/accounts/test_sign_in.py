import io
import os
import subprocess
import sys

import httpx
import pytest
from django.contrib.auth.hashers import make_password
from django.core.management import CommandError, call_command
from django.db import IntegrityError
from oidc_provider_mock import run_server_in_thread

from kb.accounts.models import User
from tests import factories

pytestmark = pytest.mark.django_db
PASSWORD = "a long test phrase"


def test_guessing_locks_out_even_the_right_password(client):
    factories.user()
    right = {"login": "reader", "password": PASSWORD}
    assert client.post("/accounts/login/", right).status_code == 302
    client.logout()
    for port in range(1, 6):
        wrong = right | {"password": "wrong"}
        client.post("/accounts/login/", wrong, headers={"Host": f"localhost:{port}"})
    assert "Too many failed" in client.post("/accounts/login/", right).text


@pytest.mark.parametrize("is_open", [True, False])
def test_signing_up_works_only_where_it_is_open(client, settings, is_open):
    settings.SIGNUP = is_open
    form = {"username": "new", "password1": PASSWORD, "password2": PASSWORD, "role": "curator"}
    client.post("/accounts/signup/", form)
    assert [user.role for user in User.objects.all()] == (["contributor"] if is_open else [])


def test_single_sign_on_opens_a_private_site(client, settings):
    settings.ACCESS, settings.SIGNUP = "private", False
    with run_server_in_thread() as provider:
        url = f"http://localhost:{provider.server_port}"
        app = {"provider_id": "sso", "name": "Example", "client_id": "tvmkb", "secret": "secret"}
        app["settings"] = {"server_url": url, "oauth_pkce_enabled": True}
        settings.SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [app]}}
        assert "Continue with Example" in client.get("/accounts/login/").text
        there = client.post("/accounts/oidc/sso/login/")["Location"]
        back = httpx.post(there, data={"sub": "member@example.org"}, trust_env=False)
        client.get(back.headers["Location"])
    assert client.get("/cases/").status_code == 200
    assert User.objects.get().socialaccount_set.get().uid == "member@example.org"

    passwords = {"password1": PASSWORD, "password2": PASSWORD}
    assert client.post("/accounts/password/set/", passwords).status_code == 403
    assert not User.objects.get().has_usable_password()
    User.objects.update(password=make_password(PASSWORD))  # As version 0.1.0 allowed.
    client.force_login(member := User.objects.get())
    page = client.post("/accounts/3rdparty/", {"account": member.socialaccount_set.get().pk})
    assert "stays tied" in str(page.context["form"].errors) and member.socialaccount_set.exists()


def test_the_provider_is_set_up_from_the_environment():
    given = {
        "TVMKB_OIDC_URL": "https://id.example.org/",
        "TVMKB_OIDC_AUTH_METHOD": "client_secret_basic",
    }
    show = "from kb.site.settings import SOCIALACCOUNT_PROVIDERS as p; print(p)"
    said = subprocess.check_output([sys.executable, "-c", show], env=os.environ | given, text=True)
    assert (
        "'https://id.example.org'" in said and "'token_auth_method': 'client_secret_basic'" in said
    )


def test_the_command_makes_a_curator_and_refuses_a_weak_password(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO(f"123\n{PASSWORD}\n"))
    with pytest.raises(CommandError, match="too short"):
        call_command("user", "first", role="curator")
    call_command("user", "first", role="curator")
    assert User.objects.get(role="curator").check_password(PASSWORD)


def test_a_name_is_taken_whatever_its_capitals(client):
    client.force_login(factories.user("curator"))
    factories.user(name="alice")
    form = {"username": "Alice", "role": "reader", "password1": PASSWORD, "password2": PASSWORD}
    assert "already exists" in client.post("/accounts/people/", form).text
    with pytest.raises(IntegrityError):
        factories.user(name="ALICE")


@pytest.mark.django_db(transaction=True)
def test_the_migration_keeps_and_reports_a_pair_and_both_can_sign_in(client, capsys):
    factories.user(name="alice")
    User.objects.create_user("Alice", password=PASSWORD, name_clashes=True)
    call_command("migrate", "accounts", "0002", verbosity=0)
    call_command("migrate", "accounts", verbosity=0)
    assert "alice and Alice differ only in capitals" in capsys.readouterr().err
    for name in ("alice", "Alice"):
        client.post("/accounts/login/", {"login": name, "password": PASSWORD})
        assert client.get("/accounts/").context["user"].username == name
        client.logout()
    assert client.post("/accounts/login/", {"login": "ALICE", "password": "no"}).status_code == 200
    call_command("user", "Alice", role="curator")
    assert User.objects.get(role="curator").username == "Alice"
    with pytest.raises(CommandError, match="exact name"):
        call_command("user", "ALICE", role="curator")


def test_a_stale_people_page_lets_nobody_back_in(client):
    client.force_login(factories.user("curator"))
    person = factories.user()
    url, form = f"/accounts/people/{person.pk}/", {"seen": person.version, "role": "reader"}
    client.post(url, form)
    back_in = {"role": "contributor", "is_active": "on"}
    for stale in (form | back_in, back_in):
        assert "Nothing was done" in client.post(url, stale, follow=True).text
    assert not User.objects.get(pk=person.pk).is_active

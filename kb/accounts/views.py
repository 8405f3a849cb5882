import secrets

from allauth.account.views import password_set
from allauth.socialaccount.models import SocialAccount
from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.forms import UserCreationForm
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.crypto import salted_hmac
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from kb.accounts.access import requires, signed_in
from kb.accounts.models import LOCAL_CURATOR, Role, SignInLink, Token, User, hashed
from kb.accounts.refusals import ask_to_sign_in, refuse
from kb.accounts.repeats import REMEMBERED_SECONDS, fingerprint, once, require_unchanged
from kb.locks import lock


class NewUserForm(UserCreationForm):  # type: ignore[type-arg]
    class Meta:
        model = User
        fields = ["username", "role"]


class RoleForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = User
        fields = ["role", "is_active"]


@require_http_methods(["GET"])
def sign_in_link(request: HttpRequest, secret: str) -> HttpResponse:
    used = settings.ACCESS == "local" and SignInLink.objects.filter(digest=hashed(secret)).delete()
    if not used or not used[0]:
        return refuse(request, 403, "This link was used or replaced. `tvmkb up` prints a new one.")
    # Sign-up allows no colon, so no user can have this name.
    user, _ = User.objects.update_or_create(
        username=LOCAL_CURATOR, defaults={"role": Role.CURATOR, "is_active": True}
    )
    login(request, user, settings.AUTHENTICATION_BACKENDS[0])
    messages.success(request, "You are this site's curator.")
    return redirect("/curate/")


@never_cache
@once
def account(request: HttpRequest) -> HttpResponse:
    if (user := signed_in(request)) is None:
        return ask_to_sign_in(request)
    secret = ""
    if request.method == "POST":
        name = request.POST.get("name", "").replace("\0", "").strip()[:80]
        secret = _issue_once(request, user, name or "Unnamed")
    return render(request, "accounts/account.html", {"tokens": user.tokens.all(), "secret": secret})


def _issue_once(request: HttpRequest, user: User, name: str) -> str:
    """Issue a token. Both requests of a double click get the same secret, which is never stored."""
    key, page = f"salt-{fingerprint(request)}", request.POST.get("csrfmiddlewaretoken")

    def random(salt: str) -> str:
        return salted_hmac(salt, ascii(page), algorithm="sha256").hexdigest()

    first = Token.PREFIX + random(cache.get(key, ""))
    if page and user.tokens.filter(digest=hashed(first)).exists():
        return first
    # With a new salt, the form cannot bring back a token that was revoked.
    cache.set(key, salt := secrets.token_hex(), REMEMBERED_SECONDS)
    return Token.issue(user, name, random(salt))[1]


def set_password(request: HttpRequest) -> HttpResponse:
    """Refuse single sign-on users: a password would still work after the provider removes them."""
    if SocialAccount.objects.filter(user=request.user.pk).exists():
        return refuse(request, 403, "You sign in through single sign-on, so you have no password.")
    response: HttpResponse = password_set(request)
    return response


@require_POST
@once
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    if (user := signed_in(request)) is None:
        return ask_to_sign_in(request)
    get_object_or_404(user.tokens, pk=pk).delete()
    messages.success(request, "The token is revoked.")
    return redirect("account")


@requires("curate")
@once
def people(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        lock("people")
    form = NewUserForm(request.POST or None)
    form.fields["username"].widget.attrs.pop("autofocus", None)
    if form.is_valid():
        messages.success(request, f"Added {form.save().username}.")
        return redirect("people")
    context = {"people": User.objects.order_by("username"), "roles": Role.values, "form": form}
    return render(request, "accounts/people.html", context)


@require_POST
@requires("curate")
@once
def change_role(request: HttpRequest, pk: int) -> HttpResponse:
    lock("people")
    person = get_object_or_404(User, pk=pk)
    require_unchanged(request, person.version, f"the account {person}", reverse("people"))
    form = RoleForm(request.POST, instance=person)
    if pk == request.user.pk:
        return refuse(request, 400, "Another curator must change your role, so that one remains.")
    if not form.is_valid():
        return refuse(request, 400, "There is no such role.")
    messages.success(request, f"Saved {form.save().username}.")
    return redirect("people")

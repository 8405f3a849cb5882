"""Adapters that set how django-allauth creates accounts and signs users in."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import HttpRequest

from kb.accounts.limits import client_address
from kb.accounts.models import User


class PasswordAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return bool(settings.SIGNUP)

    def new_user(self, request: HttpRequest) -> User:
        return User(role=settings.NEW_USER_ROLE)

    def get_client_ip(self, request: HttpRequest) -> str:
        return client_address(request)

    def _get_login_attempts_cache_key(self, request: HttpRequest, **credentials: Any) -> str:
        """Count failed sign-ins by username only.

        allauth adds the Host header, whose port an attacker can change to avoid the limit.
        """
        return str(credentials.get("username", "")).lower()


class SingleSignOnAdapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def is_open_for_signup(self, request: HttpRequest, sociallogin: Any) -> bool:
        """Anyone whom the single sign-on provider accepts may have an account."""
        return True

    def validate_disconnect(self, account: Any, accounts: Any) -> None:
        raise ValidationError("This account stays tied to single sign-on.")

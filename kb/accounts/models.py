import hashlib
import secrets
from typing import Any, Self

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import AbstractUser
from django.contrib.sessions.models import Session
from django.db import models, transaction
from django.db.models.functions import Lower, Now


def hashed(secret: str) -> str:
    """Hash a secret. Secrets are 256 random bits, so a fast hash is enough."""
    return hashlib.sha256(secret.encode()).hexdigest()


LOCAL_CURATOR = "local:curator"
"""The account that the one-time link signs in. It has no password."""


class Role(models.TextChoices):
    READER = "reader"
    CONTRIBUTOR = "contributor"
    CURATOR = "curator"


class User(AbstractUser):
    role = models.CharField(max_length=20, choices=Role, default=Role.READER)
    name_clashes = models.BooleanField(default=False, editable=False)
    """Exempts a stored account from the unique name. Only migration 0003 sets it."""

    class Meta:
        verbose_name, verbose_name_plural = "user", "users"
        constraints = [
            models.UniqueConstraint(
                Lower("username"),
                condition=models.Q(name_clashes=False),
                name="one_account_per_name",
                violation_error_message="That name is taken. Capitals make no difference.",
            )
        ]

    @transaction.atomic
    def save(self, *args: Any, **options: Any) -> None:
        """Deactivating or reactivating an account deletes its sessions and tokens."""
        if User.objects.filter(pk=self.pk).exclude(is_active=self.is_active).exists():
            self.tokens.all().delete()
            for session in Session.objects.filter(expire_date__gt=Now()).iterator():
                if session.get_decoded().get(SESSION_KEY) == str(self.pk):
                    session.delete()
        super().save(*args, **options)

    @property
    def version(self) -> str:
        """The fields that the people page edits, as one value that detects a stale form."""
        return f"{self.role}-{self.is_active}"

    @property
    def is_curator(self) -> bool:
        return self.is_superuser or self.role == Role.CURATOR


class Token(models.Model):
    """An API token. Only its hash is kept; deleting the row revokes it."""

    PREFIX = "tvmkb_"

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=80)
    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(auto_now_add=True)
    last_used = models.DateField(null=True)

    def __str__(self) -> str:
        return self.name

    @classmethod
    def issue(cls, user: User, name: str, random: str = "") -> tuple[Self, str]:
        """A new token and its secret."""
        secret = f"{cls.PREFIX}{random or secrets.token_urlsafe(32)}"
        return cls.objects.create(user=user, name=name, digest=hashed(secret)), secret


class SignInLink(models.Model):
    """The one-time link that `tvmkb up` prints. Each start replaces it."""

    digest = models.CharField(max_length=64, unique=True)

    def __str__(self) -> str:
        return "sign-in link"

    @classmethod
    def issue(cls) -> str:
        secret = secrets.token_urlsafe(32)
        cls.objects.all().delete()
        cls.objects.create(digest=hashed(secret))
        return secret


class RateWindow(models.Model):
    """The number of one visitor's requests of one kind in the current rate-limit window."""

    key = models.CharField(max_length=100, primary_key=True)
    count = models.PositiveIntegerField()
    closes = models.DateTimeField()

    def __str__(self) -> str:
        return self.key

import sys
from getpass import getpass
from typing import Any

from django.conf import settings
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.urls import reverse

from kb.accounts.models import LOCAL_CURATOR, Role, SignInLink, Token, User


class Command(BaseCommand):
    help = "Create an account, or change one. A password is asked for, or read from a pipe."
    requires_system_checks = []  # They import every page, which slows `tvmkb up`.

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", nargs="?")
        parser.add_argument("--role", choices=Role.values, help="default for a new one: reader")
        parser.add_argument("--password", action="store_true", help="set a new password")
        parser.add_argument("--token", metavar="LABEL", help="print a new API token")
        parser.add_argument("--link", metavar="URL", help="print how to become curator at this URL")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["link"]:
            return self._print_link(options["link"].rstrip("/"))
        if not options["name"]:
            raise CommandError("Give the account's name.")
        user = self._account(options["name"])
        user.role = options["role"] or user.role
        try:
            if options["password"] or user.pk is None:
                password = getpass() if sys.stdin.isatty() else sys.stdin.readline().rstrip("\r\n")
                validate_password(password, user)
                user.set_password(password)
            user.full_clean()
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from None
        user.save()
        if options["token"]:
            self.stdout.write(Token.issue(user, options["token"][:80])[1])
        else:
            self.stdout.write(f"{user.username} is a {user.role}.")

    def _account(self, name: str) -> User:
        alike = {user.username: user for user in User.objects.filter(username__iexact=name)}
        if name not in alike and len(alike) > 1:
            raise CommandError(f"Give the exact name: {' or '.join(sorted(alike))}.")
        return alike.get(name) or next(iter(alike.values()), User(username=name))

    def _print_link(self, site: str) -> None:
        if settings.ACCESS == "local":
            path = reverse("sign-in-link", args=[SignInLink.issue()])
            self.stdout.write(f"To edit cases, open this link once: {site}{path}\n\n")
        elif not User.objects.filter(role=Role.CURATOR).exclude(username=LOCAL_CURATOR).exists():
            self.stdout.write("There is no curator yet. Run: tvmkb user NAME --role curator")

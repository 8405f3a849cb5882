"""Check and create pgvector, the PostgreSQL extension for vectors."""

from django.core.management.base import CommandError
from django.db import NotSupportedError, ProgrammingError, connection
from packaging.version import Version

_OLDEST = "0.7"
"""The first pgvector with `halfvec`, the type of the index."""


def pgvector_problem() -> str:
    """What is wrong with the installed or available pgvector; empty if nothing is."""
    version = pgvector_version()
    if version is None:
        return "The server has no pgvector. Install it on that server."
    return too_old(version)


def pgvector_version() -> str | None:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT coalesce(installed_version, default_version) FROM pg_available_extensions "
            "WHERE name = 'vector'"
        )
        return next((version for (version,) in cursor.fetchall()), None)


def too_old(version: str) -> str:
    if Version(version) >= Version(_OLDEST):
        return ""
    return (
        f"pgvector {version} is too old: {_OLDEST} or later is needed. Install a newer one on the "
        "server, and run this as a superuser: ALTER EXTENSION vector UPDATE;"
    )


def require_pgvector() -> None:
    """Create the extension, or say what the database's administrator has to do."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("CREATE EXTENSION IF NOT EXISTS vector")
    except (NotSupportedError, ProgrammingError) as error:
        raise CommandError(
            f"{str(error).splitlines()[0]}. Install pgvector on the database server, and run "
            f"this as a superuser in {connection.settings_dict['NAME']}: CREATE EXTENSION vector;"
        ) from error
    if problem := pgvector_problem():
        raise CommandError(problem)

"""PostgreSQL and pgvector, installed into the data directory."""

from pathlib import Path

from kb.local.paths import SetupError, locked
from runner.conda import InstallError, install_once

# A cluster opens only with the major version that made it.
PACKAGES = ("postgresql=18", "pgvector>=0.8")


def postgres_programs(data: Path) -> Path:
    """The folder that holds ``postgres``, ``initdb`` and ``pg_dump``, installed if need be."""
    try:
        with locked(data / "programs.lock"):
            return install_once(data / "programs" / ".complete", PACKAGES) / "bin"
    except InstallError as error:
        raise SetupError(
            f"{error}\nThe first start needs the network. To use a PostgreSQL of your own, "
            "set DATABASE_URL."
        ) from error

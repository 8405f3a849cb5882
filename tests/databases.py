"""More databases in the tests' cluster, set up as docs/deployment.md says."""

import secrets
from contextlib import contextmanager
from pathlib import Path

import psycopg
from django.db import connection

from kb.search import snapshot

SET_UP = Path(__file__).parents[1] / "deploy" / "database.sql"


def create(cluster, with_pgvector=True):
    """The name of a new database, and of the role without privileges that owns it."""
    name = f"site_{secrets.token_hex(4)}"
    with psycopg.connect(cluster.url(), autocommit=True) as superuser:
        superuser.execute(f"CREATE ROLE {name} LOGIN")
        superuser.execute(f"CREATE DATABASE {name} OWNER {name}")
    if with_pgvector:
        with psycopg.connect(cluster.url(name)) as superuser:
            superuser.execute(SET_UP.read_text())
    return name


def url(cluster, name):
    return cluster.url(name).replace("//tvmkb@", f"//{name}@")


@contextmanager
def using(name, host=None):
    """Point this process at such a database, or at one in another cluster."""
    before = {key: connection.settings_dict[key] for key in ("NAME", "USER", "HOST")}
    connection.close()
    connection.settings_dict.update(NAME=name, USER=name, HOST=str(host or before["HOST"]))
    try:
        # Two databases can number their entries alike, and a real process never changes its own.
        snapshot.case_index.forget()
        yield
    finally:
        snapshot.case_index.forget()
        connection.close()
        connection.settings_dict.update(before)


def contents(address):
    """Every row of every table, and where each sequence stands."""
    with psycopg.connect(address) as database:
        tables = database.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        found = {
            table: sorted(database.execute(f"SELECT t::text FROM {table} t"))
            for (table,) in tables.fetchall()
        }
        sequences = database.execute("SELECT sequencename, last_value FROM pg_sequences")
        return found | dict(sequences.fetchall())

import gzip
import stat

import psycopg
import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from kb.cases.models import Case
from kb.local.postgres import Cluster
from kb.reports.models import Report
from tests import databases, factories
from tests.instance import Instance
from tests.upgrade.make_fixture import RELEASES

BACKUP = max(RELEASES.iterdir()) / "backup.sql.gz"


@pytest.fixture
def empty(cluster, transactional_db):
    """This process is on a database of its own. Gives its address."""
    name = databases.create(cluster)
    with databases.using(name):
        yield databases.url(cluster, name)


def test_a_round_trip_between_external_and_embedded_keeps_every_row(empty, tmp_path):
    call_command("restore", BACKUP)
    factories.published("added-since")
    call_command("backup", tmp_path / "out")
    assert stat.S_IMODE((tmp_path / "out").stat().st_mode) == 0o600
    before = databases.contents(empty)
    assert all(before[table] for table in ("cases_revision", "search_vector", "runs_run"))

    with Instance() as site:
        site.data.chmod(0o711)  # As its first command would, for a PostgreSQL started by root.
        with (embedded := Cluster(site.data)).running():
            assert "cases: 6" in site.command("restore", tmp_path / "out").stdout
            assert databases.contents(embedded.url()) == before
            assert site.command("backup", tmp_path).returncode == 0
    factories.user(name="added-later")
    call_command("restore", next(tmp_path.glob("tvmkb-*.sql.gz")), replace=True)
    assert databases.contents(empty) == before


def test_a_stop_before_a_migration_is_recorded_undoes_it(empty, monkeypatch):
    def stop(executor, migration):
        raise KeyboardInterrupt

    record = MigrationExecutor.record_migration
    monkeypatch.setattr(
        MigrationExecutor,
        "record_migration",
        lambda *given: (stop if given[1].app_label == "auth" else record)(*given),
    )
    with pytest.raises(KeyboardInterrupt):
        call_command("prepare", no_index=True)
    tables = connection.introspection.table_names()
    assert "django_content_type" in tables and "auth_permission" not in tables


def test_a_backup_overwrites_a_file_only_if_told_to(transactional_db, tmp_path):
    (tmp_path / "old").write_text("precious")
    with pytest.raises(CommandError, match="--replace"):
        call_command("backup", tmp_path / "old")
    assert (tmp_path / "old").read_text() == "precious"
    call_command("backup", tmp_path / "old", replace=True)
    assert b"CREATE TABLE public.cases_case" in gzip.decompress((tmp_path / "old").read_bytes())
    with pytest.raises(CommandError, match="No such file"):
        call_command("backup", tmp_path / "nowhere" / "new")


def test_an_empty_database_is_not_passed_off_as_a_backup(empty, tmp_path):
    with pytest.raises(CommandError, match="is empty"):
        call_command("backup", tmp_path)


def test_a_restore_replaces_a_fresh_site_but_not_a_team_s_work(empty, settings):
    settings.BUNDLED_CASES /= "rpc-broken-pipe"
    call_command("prepare", no_index=True)
    for source in ("synced", "imported"):
        Report.objects.update(**{source: {"title": "Ours"}})
        with pytest.raises(CommandError, match="--replace"):
            call_command("restore", BACKUP)
        Report.objects.update(**{source: None})
    Case.objects.update(status="obsolete")
    with pytest.raises(CommandError, match="--replace"):
        call_command("restore", BACKUP)
    Case.objects.update(status="published")
    call_command("restore", BACKUP)
    with pytest.raises(CommandError, match="--replace"):
        call_command("restore", BACKUP)
    with psycopg.connect(empty), pytest.raises(CommandError, match="in use"):
        call_command("restore", BACKUP, replace=True)


def test_another_program_s_database_is_never_replaced(empty):
    connection.cursor().execute("CREATE TABLE invoices (id int)")
    with pytest.raises(CommandError, match="not tvmkb's"):
        call_command("restore", BACKUP, replace=True)


def test_a_bad_backup_changes_nothing(empty, tmp_path):
    call_command("restore", BACKUP)
    factories.published("added-since")
    whole = BACKUP.read_bytes()
    script = gzip.decompress(whole)
    for data, reason in [
        (b"", "not a backup"),
        (b"some notes", "not a backup"),
        (whole[: len(whole) // 2], "damaged"),
        (whole[:-6] + bytes(6), "damaged"),
        (gzip.compress(script.replace(b"version 0", b"version 99", 1)), "Upgrade"),
        (gzip.compress(script + b"SELECT 1 / 0;\n"), "division by zero"),
    ]:
        (tmp_path / "bad").write_bytes(data)
        with pytest.raises(CommandError, match=reason):
            call_command("restore", tmp_path / "bad", replace=True)
        assert Case.objects.filter(slug="added-since").exists()


def test_a_role_that_cannot_create_the_extension_is_told_what_to_ask_for(cluster, transactional_db):
    with databases.using(databases.create(cluster, with_pgvector=False)):
        for command in (["prepare"], ["restore", BACKUP]):
            with pytest.raises(CommandError, match="CREATE EXTENSION vector"):
                call_command(*command)

import gc
import shutil
import tempfile
from pathlib import Path

import dj_database_url
import psycopg
import pytest
from django.conf import settings as django_settings
from django.db import connection, transaction

from kb.local.postgres import Cluster
from tests import chat_server, databases
from tests.instance import SMALL, Instance
from tests.runtimes import BUNDLED_RUNTIMES_DIR, linked

COSTLY_FIXTURES = ("whole_site", "prepared")
"""The tests that need one of these share a process, so that it is made only once."""
SLOW_HELPERS = {"tests.instance", "tests.runtimes"}
SLOW_FIXTURES = {"browser", "whole_site", "prepared", "run", "run_all", "case"}


@pytest.fixture(scope="session")
def cluster():
    """A throwaway PostgreSQL. Only downloads are shared with the data directory."""
    folder = Path(tempfile.mkdtemp(prefix="tvmkb-test-"))
    folder.chmod(0o711)
    server = Cluster(folder, downloads=django_settings.DATA_DIR)
    with server.running():
        with psycopg.connect(server.url(), autocommit=True) as superuser:
            superuser.execute("ALTER SYSTEM SET fsync = off")  # It need not outlive a power cut.
            superuser.execute("SELECT pg_reload_conf()")
        yield server
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def django_db_modify_db_settings(cluster):
    found = dj_database_url.parse(cluster.url())
    database = django_settings.DATABASES["default"]
    database.update({key: found[key] for key in ("NAME", "USER", "PASSWORD", "HOST", "PORT")})
    database.update(CONN_MAX_AGE=0, OPTIONS={})


@pytest.fixture
def database_url(cluster, transactional_db):
    """The test database, for a process that a test starts."""
    return cluster.url("test_tvmkb")


def pytest_sessionstart():
    gc.set_threshold(50_000)  # As the `tvmkb` command does.
    linked(BUNDLED_RUNTIMES_DIR)


@pytest.fixture(autouse=True)
def _default_settings(settings):
    settings.ACCESS, settings.ASSISTANT_MODEL = "local", ""
    settings.RUNTIMES_DIR = BUNDLED_RUNTIMES_DIR
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


@pytest.fixture(scope="session")
def whole_site():
    """A site after a real first start, with every bundled case. Its tests change no case."""
    with Instance() as site:
        yield site.serving()


@pytest.fixture
def bundled_db(whole_site, django_db_blocker):
    """This process reads the whole site's database. What it writes there is undone."""
    host = Cluster(whole_site.data).host
    with django_db_blocker.unblock(), databases.using("tvmkb", host), transaction.atomic():
        yield
        transaction.set_rollback(True)


@pytest.fixture(scope="session")
def prepared():
    """A small site that is ready to start. A test starts a ``copy()`` of it."""
    with Instance() as site:
        site.settings = SMALL
        done = site.command("prepare")
        assert done.returncode == 0, done.stderr
        (site.data / "served").touch()
        yield site


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark what starts a site, a jail or a browser, and begin with it, so that cores end together."""
    for item in items:
        uses = {
            getattr(each, "__module__", "") for each in vars(item.module).values() if callable(each)
        }
        if uses & SLOW_HELPERS or SLOW_FIXTURES & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)
        costly = (name for name in COSTLY_FIXTURES if name in item.fixturenames)
        if not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(next(costly, item.nodeid.partition(".py")[0])))
    slow = {item.path for item in items if item.get_closest_marker("slow")}
    items.sort(
        key=lambda item: (set(COSTLY_FIXTURES).isdisjoint(item.fixturenames), item.path not in slow)
    )


@pytest.fixture(autouse=True)
def _no_rows_left(request):
    """Django's flush after a transactional test leaves the queue and the cache, which it does not own."""
    mark = request.node.get_closest_marker("django_db")
    commits = {"transactional_db", "live_server"} & set(request.fixturenames) or (
        mark and mark.kwargs.get("transaction")
    )
    if commits:
        request.getfixturevalue("transactional_db")
    yield
    if commits:
        with connection.cursor() as cursor:
            cursor.execute("TRUNCATE procrastinate_jobs, accounts_cache CASCADE")


@pytest.fixture
def chat(settings):
    """The site's assistant is a scripted server."""
    with chat_server.serving() as server:
        settings.ASSISTANT_MODEL, settings.ASSISTANT_URL = "openai:scripted", server.url
        yield server

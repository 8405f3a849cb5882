"""Web and workers started separately, on an external database, with deploy/'s settings."""

import secrets
import socket
import subprocess
import sys
from collections import Counter
from pathlib import Path

import httpx
import psutil
import psycopg
import pytest

from kb.accounts.limits import PER_MINUTE
from tests import databases, nginx
from tests.instance import Instance, wait_for

EXAMPLE = Path(__file__).parents[3] / "deploy" / "tvmkb.env"
PRIVATE = "zanzibarquokka"


class Production(Instance):
    def __init__(self, database_url):
        super().__init__()
        lines = (line for line in EXAMPLE.read_text().splitlines() if line[:1].isupper())
        self.settings = dict(line.split("=", 1) for line in lines) | {
            "DATABASE_URL": database_url,
            "TVMKB_DATA_DIR": str(self.data),
            "TVMKB_SECRET_KEY": secrets.token_urlsafe(50),
            "TVMKB_ACCESS": "public",
            "TVMKB_OPEN": "run",
            "TVMKB_WARM_SANDBOXES": "0",
        }
        self.parts = []

    def start(self, *arguments):
        command = [sys.executable, "-m", "kb", *map(str, arguments)]
        with (self.data / "up.log").open("a") as log:
            self.parts.append(subprocess.Popen(command, env=self.environment(), stderr=log))

    def stop(self):
        for part in self.parts:
            part.terminate()
        while self.parts:
            self.parts.pop().wait()

    def visit(self, method, path, address="192.0.2.1", headers=(), **options):
        """As the proxy passes it on, on a new connection so that any process may take it."""
        proxied = {"X-Forwarded-For": address, "X-Forwarded-Proto": "https", **dict(headers)}
        with self.client() as client:
            return client.request(method, path, headers=proxied, **options)

    def sql(self, statement):
        with psycopg.connect(self.settings["DATABASE_URL"]) as database:
            cursor = database.execute(statement)
            return cursor.fetchall() if cursor.description else None


@pytest.fixture(scope="module")
def site(cluster):
    with Production(databases.url(cluster, databases.create(cluster))) as site:
        assert "tvmkb prepare" in site.command("web", "--bind", site.url[7:]).stderr
        assert site.command("migrate").returncode == 0
        site.start("web", "--bind", site.url[7:], "--workers", 2)
        wait_for(site.is_healthy)
        yield site


@pytest.fixture(scope="module")
def proxy(site, tmp_path_factory):
    with nginx.in_front_of(site.port, tmp_path_factory.mktemp("nginx")) as started:
        yield started


def each_web_process_alone(site):
    master = psutil.Process(site.parts[0].pid)
    for paused in wait_for(lambda: master.children()[1:] and master.children()):
        paused.suspend()
        try:
            yield
        finally:
            paused.resume()


def test_check_deploy_is_clean_and_notices_a_missing_proxy_setting(site, monkeypatch):
    checked = site.command("check", "--deploy", "--fail-level", "WARNING")
    assert checked.returncode == 0, checked.stderr
    monkeypatch.setitem(site.settings, "TVMKB_PROXIES", "0")
    assert "TVMKB_PROXIES" in site.command("check", "--deploy").stderr


def rate_limits_and_metrics_count_across_processes(site):
    password = secrets.token_hex(8)
    token = site.command("user", "monitor", "--role", "curator", "--token", "x", input=password)
    statuses, half = Counter(), PER_MINUTE["run"] // 2
    for _ in each_web_process_alone(site):
        for _ in range(half + 1):
            last = site.visit("POST", "/api/v1/runs", "192.0.2.7", json={})
            statuses[last.status_code] += 1
    assert statuses == {422: 2 * half, 429: 2}
    assert 1 <= int(last.headers["Retry-After"]) <= 60
    assert site.visit("POST", "/api/v1/runs", "192.0.2.8", json={}).status_code == 422
    for _ in each_web_process_alone(site):
        bearer = {"Authorization": f"Bearer {token.stdout.strip()}"}
        text = site.visit("GET", "/metrics", headers=bearer).text
        assert f'route="/api/v1/runs",status="422"}} {2 * half + 1}.0' in text


def behind_nginx_each_visitor_has_a_limit_whatever_address_they_claim(proxy):
    with proxy.client("127.0.0.2") as eager, proxy.client("127.0.0.3") as other:
        replies = [
            eager.post("/api/v1/runs", json={}, headers={"X-Forwarded-For": f"192.0.2.{n}"})
            for n in range(PER_MINUTE["run"] + 1)
        ]
        assert [reply.status_code for reply in replies] == [422] * PER_MINUTE["run"] + [429]
        assert 1 <= int(replies[-1].headers["Retry-After"]) <= 60
        assert other.post("/api/v1/runs", json={}).status_code == 422


def behind_nginx_forms_files_and_large_logs_work_over_https(site, proxy):
    plain = httpx.get(f"http://127.0.0.1:{proxy.http}/cases/", trust_env=False)
    assert plain.headers["Location"] == f"https://{nginx.HOST}/cases/"
    with proxy.client("127.0.0.4") as client:
        assert client.get("/static/site.css").status_code == 200
        token = client.get("/").cookies["csrftoken"]
        headers = {"Origin": f"https://{nginx.HOST}", "X-CSRFToken": token}
        form = {"log": f"KeyError: {PRIVATE}", "confirm": "yes"}
        link = client.post("/share/", data=form, headers=headers).headers["Location"]
        shared = client.get(link)
        assert PRIVATE in shared.text and "Strict-Transport-Security" in shared.headers
        too_large = client.post("/api/v1/match", json={"log": "a" * (6 << 20)})
        assert too_large.status_code == 413 and "5 MB" in too_large.text
        assert client.get("/cases/", params={"q": PRIVATE}).status_code == 200
    request = f"id={shared.headers['X-Request-ID']}"
    assert f"{request} client=127.0.0.4" in proxy.logs and request in site.output
    assert PRIVATE not in proxy.logs and link not in proxy.logs + site.output


def runs_wait_for_a_worker_and_two_workers_do_each_job_once(site):
    site.sql("INSERT INTO accounts_cache VALUES ('stale', '', '2000-01-01')")
    snippet = f"import time\ntime.sleep(1)\nraise ValueError('{PRIVATE}')\n"
    ids = [
        site.visit("POST", "/api/v1/runs", json={"snippet": snippet}).json()["id"] for _ in "1234"
    ]
    assert "No worker is running" in site.visit("GET", f"/api/v1/runs/{ids[0]}").json()["detail"]
    site.sql("""
        CREATE TABLE taken (job bigint, worker bigint);
        CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS
            'BEGIN INSERT INTO taken VALUES (NEW.id, NEW.worker_id); RETURN NEW; END';
        CREATE TRIGGER note AFTER UPDATE OF status ON procrastinate_jobs FOR EACH ROW
            WHEN (NEW.status = 'doing' AND NEW.queue_name = 'runs') EXECUTE FUNCTION note()""")
    for _ in range(2):
        site.start("worker", "--concurrency", 1)
    wait_for(lambda: site.sql("SELECT state, attempts FROM runs_run") == [("done", 1)] * 4)
    counts = "SELECT count(*), count(DISTINCT job), count(DISTINCT worker) FROM taken"
    assert site.sql(counts) == [(4, 4, 2)]
    assert PRIVATE in site.visit("GET", f"/api/v1/runs/{ids[0]}").json()["error"]

    wait_for(lambda: not site.sql("SELECT 1 FROM accounts_cache WHERE cache_key = 'stale'"))
    fired = site.sql("SELECT task_name FROM procrastinate_periodic_defers")
    assert {"pastes.forget", "runs.expire", "site.prune"} <= {name for (name,) in fired}


def no_log_holds_a_paste_even_one_that_is_taken_for_a_request(site):
    assert site.visit("POST", "/api/v1/match", json={"log": f"KeyError: {PRIVATE}"}).is_success
    with socket.create_connection(("127.0.0.1", site.port)) as client:
        client.sendall(f"KeyError: {PRIVATE}\r\n\r\n".encode())
        assert b"400" in client.recv(100)
    assert "route=/api/v1/match status=200" in site.output and "Invalid request" in site.output
    assert PRIVATE not in site.output


def up_uses_the_database_that_it_is_given(site):
    site.stop()
    with Instance() as local:
        client = local.serving(
            DATABASE_URL=site.settings["DATABASE_URL"], TVMKB_SETTINGS="tests.small_site"
        ).client()
        count = client.get("/api/v1/cases").json()["count"]
        assert site.sql("SELECT count(*) FROM cases_case WHERE status = 'published'") == [(count,)]
        assert count == 1 and not (local.data / "postgres").exists()


def test_a_production_site_from_its_first_request_to_its_workers(site, proxy):
    """One test, since each step counts on the requests and jobs of those before it."""
    rate_limits_and_metrics_count_across_processes(site)
    behind_nginx_each_visitor_has_a_limit_whatever_address_they_claim(proxy)
    behind_nginx_forms_files_and_large_logs_work_over_https(site, proxy)
    runs_wait_for_a_worker_and_two_workers_do_each_job_once(site)
    no_log_holds_a_paste_even_one_that_is_taken_for_a_request(site)
    up_uses_the_database_that_it_is_given(site)

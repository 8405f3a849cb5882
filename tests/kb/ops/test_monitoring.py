import pytest
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from prometheus_client.parser import text_string_to_metric_families

from kb.accounts.models import Token
from kb.ops import extension
from tests import factories
from tests.factories import queued_run

pytestmark = pytest.mark.django_db


def samples(client):
    families = text_string_to_metric_families(client.get("/metrics").text)
    return {(s.name, *s.labels.values()): s.value for each in families for s in each.samples}


def test_metrics_count_verdicts_and_show_the_queue(client):
    factories.published()
    queued_run()
    known = ("tvmkb_verdicts_total", "known")
    before = samples(client).get(known, 0)
    client.post("/api/v1/match", factories.WIDGET_LOG, "text/plain")
    client.post("/", {"log": factories.WIDGET_LOG})
    after = samples(client)
    assert after[known] == before + 2
    assert after["tvmkb_request_seconds_sum", "POST", "/api/v1/match"] > 0
    assert after["tvmkb_runs", "queued"] == after["tvmkb_jobs", "todo"] == 1
    assert (after["tvmkb_workers",], after["tvmkb_cases",]) == (0, 1)


@pytest.mark.parametrize("mode", ["public", "private"])
def test_only_a_curator_s_token_reads_metrics(client, settings, mode):
    settings.ACCESS = mode
    assert client.get("/metrics").status_code == 302
    for role, status in (("reader", 403), ("contributor", 403), ("curator", 200)):
        bearer = f"Bearer {Token.issue(factories.user(role), 'Prometheus')[1]}"
        assert client.get("/metrics", headers={"Authorization": bearer}).status_code == status


def test_readiness_needs_this_version_s_tables_but_no_model_or_worker(client):
    assert client.get("/readyz").json() == {"status": "ok", "model": False, "workers": 0}
    MigrationRecorder(connection).migration_qs.filter(app="runs").delete()
    response = client.get("/readyz")
    assert (response.status_code, response.json()) == (503, {"status": "not migrated"})


def test_a_pgvector_without_halfvec_is_refused(db):
    assert "0.7 or later" in extension.too_old("0.6.2")
    assert extension.too_old("0.10.0") == extension.pgvector_problem() == ""

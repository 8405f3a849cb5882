from io import StringIO

import pytest
from django.core.management import call_command
from django.db import connection

from kb.cases import revising
from kb.search import indexing, snapshot
from kb.search.answers import answer
from kb.search.embedder import current_model
from kb.search.models import Entry, Space, Vector
from tests.factories import published

pytestmark = pytest.mark.django_db

LOG = "TVMError: Widget pass found no gadget attached to stage conv2d"


def reindex():
    output = StringIO()
    call_command("reindex", fetch=True, stdout=output)
    return output.getvalue()


def test_it_shows_progress_and_then_has_nothing_to_do():
    published()
    assert "Embedded 1 of 1 cases." in reindex()
    vectors = set(Vector.objects.values_list("pk"))
    assert reindex() == ""
    assert set(Vector.objects.values_list("pk")) == vectors


def test_it_restores_a_lost_index():
    published()
    Entry.objects.all().delete()
    assert answer(LOG).findings[0].verdict == "unknown"
    reindex()
    assert answer(LOG).findings[0].verdict == "known"


def test_a_withdrawn_case_keeps_no_vectors():
    case = published()
    reindex()
    revising.set_status(case, "obsolete")
    assert not Vector.objects.exists()


def test_neighbours_come_from_the_hnsw_index():
    case = published()
    reindex()
    space = Space.objects.get()
    with connection.cursor() as cursor:
        cursor.execute("SET LOCAL enable_seqscan = off; SET LOCAL enable_sort = off")
        assert space.nearest(current_model().embed(["no gadget"])[0], 5)[0][0] == str(case.pk)
        index = f"search_vector_hnsw_{space.pk}"
        cursor.execute("SELECT pg_stat_get_xact_numscans(%s::regclass)", [index])
        assert cursor.fetchone() == (1,)


def test_a_new_signature_version_is_built_while_pastes_are_answered(monkeypatch):
    published()
    reindex()
    for module in (indexing, snapshot):
        monkeypatch.setattr(module, "SIGNATURE_VERSION", 99)
    space = indexing.space_for(current_model())
    for _ in indexing.embed_missing(space, current_model()):
        midway = answer(LOG)
    assert (midway.findings[0].verdict, midway.lexical_only) == ("known", True)
    reindex()
    assert not answer(LOG).lexical_only
    assert list(Space.objects.values_list("signature_version", flat=True)) == [99]


@pytest.mark.xdist_group("torch")
def test_a_model_from_a_folder_with_another_dimension_replaces_the_default(settings, tmp_path):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import BoW

    published()
    reindex()
    words = ["widget", "gadget", "doohickey", "stage", "dimensions"]
    SentenceTransformer(modules=[BoW(vocab=words)], device="cpu").save(str(tmp_path / "mine"))
    settings.MODEL, settings.MODELS_DIR = str(tmp_path / "mine"), tmp_path / "models"
    assert answer(LOG).lexical_only and snapshot.current_matcher().neighbours is None
    reindex()
    assert Space.objects.get().dimensions == len(words)
    nearest = snapshot.current_matcher().neighbours
    assert max(nearest("stage lacks gadget").values()) > max(nearest("doohickey").values())
    assert not answer(LOG).lexical_only

import gzip
import hashlib
import json
import os
import random
import tracemalloc

import pytest
from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from kb.accounts.refusals import Rejected
from kb.runs import attachments, executing, tasks
from kb.runs.models import Chunk, Run
from runner.sandbox.limits import MIB
from tests.factories import queued_run
from tests.runtimes import runtime

EXTERNAL_DATA = """\
import hashlib, onnx
model = onnx.load("/data/models/net.onnx")
print(hashlib.sha256(model.graph.initializer[0].raw_data).hexdigest())
"""


def field(number, content):
    return bytes([number << 3 | 2, len(content)]) + content


def model_that_refers_to(name):
    """An ONNX model, in protobuf's wire format, whose one tensor lies in another file."""
    location = field(13, field(1, b"location") + field(2, name.encode()))
    return field(7, field(5, location + b"\x70\x01"))


def test_a_model_with_external_data_reaches_the_snippet_whole(client, db):
    runtime("relax-0.27")
    weights = random.Random(0).randbytes(3 * MIB + 5)
    files = {"net.onnx": model_that_refers_to("onnx::MatMul_7"), "onnx::MatMul_7": weights}
    form = {"snippet": EXTERNAL_DATA, "runtime": "relax-0.27"}
    form["attachments"] = [SimpleUploadedFile(*each) for each in files.items()]
    run_id = client.post("/api/v1/runs/upload", form).json()["id"]
    assert max(len(chunk.content) for chunk in Chunk.objects.all()) == MIB

    executing.execute_run(run_id)

    result = client.get(f"/api/v1/runs/{run_id}").json()
    assert result["steps"][0]["stdout"].strip() == hashlib.sha256(weights).hexdigest(), result
    assert (result["outcome"], Chunk.objects.count()) == ("no_error", 0)


def test_a_large_file_is_never_whole_in_memory_and_goes_with_its_run(db, tmp_path):
    with (tmp_path / "big.onnx").open("w+b") as file:
        file.truncate(48 * MIB)
        tracemalloc.start()
        run = queued_run(attachments=[File(file, "big.onnx")])
    with attachments.on_disk(run) as paths:
        assert paths["big.onnx"].stat().st_size == 48 * MIB
    Run.objects.update(expires_at=timezone.now().replace(year=2000))
    tasks.expire(timestamp=0)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (peak < 24 * MIB, Chunk.objects.count()) == (True, 0), peak


@pytest.mark.parametrize("path", ["/runs/new/", "/api/v1/runs/upload", "/api/v1/runs"])
def test_too_much_is_refused_from_its_header_with_the_limit(client, db, settings, path):
    settings.RUN_ATTACHMENTS_MB = 40
    response = client.post(path, {"snippet": "pass"}, CONTENT_LENGTH=str(60 * MIB))
    assert (response.status_code, "40 MB in all" in response.text) == (413, True)


@pytest.mark.parametrize("path", ["/runs/new/", "/api/v1/runs/upload"])
def test_a_secret_in_an_archive_is_not_stored(client, db, path):
    packed = SimpleUploadedFile("a.log.gz", gzip.compress(b'password = "swordfish"\n' * 9))
    response = client.post(path, {"snippet": "pass", "attachments": packed})
    assert (response.status_code, Run.objects.count()) == (422, 0)
    assert "The file a.log.gz seems to hold a password" in response.text


def test_files_that_are_attached_again_are_checked_again(client, db):
    run = queued_run(attachments=[ContentFile(b"x", "a.log")])
    Run.objects.finish(outcome="reproduced")
    page = client.get(run.get_absolute_url()).text
    assert 'name="diagnose"' in page and "keep_secrets" not in page
    other = SimpleUploadedFile("a.log", b'password = "swordfish"')
    warned = client.post("/runs/new/", {"snippet": "pass", "diagnose": "", "attachments": other})
    assert 'type="hidden" name="diagnose"' in warned.text and "keep_secrets" in warned.text


def test_a_form_may_be_larger_than_any_log(client, db):
    form = {"snippet": "pass", "attachments": SimpleUploadedFile("a.onnx", bytes(33 * MIB))}
    assert client.post("/runs/new/", form).status_code == 302


def test_the_queue_holds_a_bounded_amount_of_files(db, settings):
    settings.RUN_ATTACHMENTS_MB = 1
    full = [ContentFile(bytes(MIB), "a")]
    for number in range(10):
        queued_run(visitor=str(number), attachments=full)
    with pytest.raises(Rejected, match="no room"):
        queued_run(attachments=full)
    assert queued_run().position == 11


def test_an_attached_notebooks_cells_run_and_its_outputs_are_not_kept(client, db):
    runtime()
    picture = {"output_type": "display_data", "data": {"image/png": "picture" * 50_000}}
    sources = ["import math", "from __future__ import annotations", "%time print(math.floor(2.5))"]
    cells = [{"cell_type": "code", "source": [text], "outputs": [picture]} for text in sources]
    saved = json.dumps({"cells": [{"cell_type": "markdown", "source": "# Hi"}, *cells]})

    def send(text):
        upload = SimpleUploadedFile("Untitled.ipynb", text.encode("utf-8-sig"))
        return client.post("/runs/new/", {"attachments": upload})

    assert "not a whole notebook" in send(saved[:-9]).text
    assert send(saved).status_code == 302
    executing.execute_run(str(Run.objects.get().pk))
    run = Run.objects.get()
    assert (run.outcome, run.steps.get().stdout) == ("no_error", "2\n")
    assert "picture" not in run.snippet


def test_an_upload_has_no_name_on_disk_that_a_kill_could_leave(rf):
    request = rf.post("/runs/new/", {"attachments": SimpleUploadedFile("net.onnx", b"weights")})
    attachments.prepare_request(request)
    with request.FILES["attachments"] as upload:
        assert (os.fstat(upload.fileno()).st_nlink, upload.read()) == (0, b"weights")

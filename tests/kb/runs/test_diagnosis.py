"""Diagnoses of real faults of TVM, through the API."""

import base64
import io
import zipfile

import pytest

from kb.runs import diagnosing
from kb.runs.models import Diagnosis, Run, random_id
from tests.onnx_models import model
from tests.runtimes import ALL_RUNTIMES_DIR, runtime

CHAIN = """g (float[3,4] x) => (float[{out}] y) <int64[2] i = {{0, -1}}> {{
    a = Relu(x)
    b = Add(a, x)
    c = {node}
    d = Neg(c)
    y = Abs(d)
}}"""


@pytest.fixture
def diagnose(run):
    def attach(graph, opset=13, **body):
        content = base64.b64encode(model(graph, opset)).decode()
        done = run(attachments=[{"name": "model.onnx", "base64": content}], **body)
        return done["diagnosis"] | {"run": done}

    return attach


def test_a_sound_model_is_not_blamed_and_an_invalid_one_is_not_tvms_fault(diagnose):
    sound = diagnose(CHAIN.format(node="Sigmoid(b)", out="3,4"))
    assert sound["model"].startswith("All is well") and not sound["nodes"]
    assert sound["passes_on"] == ["0.19", "0.27"] and not sound["bug_report"]
    invalid = diagnose(CHAIN.format(node="Sigmoid(nowhere)", out="3,4"))
    assert invalid["run"]["outcome"] == "cannot_run" and "not valid" in invalid["run"]["detail"]
    assert "made up the inputs x [3, 4]" in sound["run"]["detail"]
    assert "not valid" in invalid["model"] and not invalid["fails_on"] and not invalid["bug_report"]


def test_an_operator_that_onnx_runtime_lacks_is_compared_with_onnxs_own_evaluator(diagnose):
    graph = "g (double[3] x) => (double[3] y) { y = Atan(x) }"
    assert "agrees with ONNX's reference evaluator" in diagnose(graph)["model"]


def test_an_unsupported_node_is_named_and_cut_out(diagnose, client):
    found = diagnose(CHAIN.format(node="Celu(b)", out="3,4"), runtime="relax-0.27")
    assert [(node["name"], node["op"]) for node in found["nodes"]] == [("makes_c", "Celu")]
    assert found["nodes"][0]["inputs"] == ["float32[3, 4]"] and found["reduced"].startswith("1 of")
    with zipfile.ZipFile(io.BytesIO(client.get(found["reduced_url"]).content)) as files:
        assert {"reduced.onnx", "reproduce.py", "report.md"} <= set(files.namelist())
    page = client.get(found["run"]["url"]).text
    assert "makes_c" in page and "Steps to reproduce" in page


def test_a_reproduction_that_needs_the_owners_data_is_for_the_owner_alone(client, db, settings):
    settings.ACCESS = "public"
    run = Run.objects.create(diagnose=True, state="done", outcome="reproduced", key=random_id())
    stored = Diagnosis.objects.create(run=run, findings={"reduced": "1 of 2"}, reproduction=b"zip")

    def fetched(run_id):
        link = client.get(f"/api/v1/runs/{run_id}").json()["diagnosis"]["reduced_url"]
        return link and client.get(link).content, client.get(f"/runs/{run_id}/reduced/").status_code

    assert (fetched(run.key), fetched(run.pk)) == ((b"zip", 200), (None, 403))
    assert "/reduced/" not in client.get(run.get_absolute_url()).text
    stored.findings["reduced_is_public"] = True
    stored.save()
    assert fetched(run.pk) == (b"zip", 200)


def test_a_wrong_result_gets_its_node_and_the_release_that_mends_it(diagnose, settings):
    for name in ("tvm-0.25.0", "tvm-0.26.0"):
        runtime(name)
    settings.RUNTIMES_DIR = ALL_RUNTIMES_DIR
    graph = """g (float[1,3,1] x) => (float[3,1] y) {
        a = Relu(x)
        b = Squeeze<axes = [0]>(a)
        y = Neg(b)
    }"""
    found = diagnose(graph, opset=11, runtime="tvm-0.25.0")
    assert (
        found["nodes"][0]["name"] == "makes_b"
        and "its shape is [3]" in found["nodes"][0]["problem"]
    )
    assert "0.25" in found["fails_on"] and found["fixed_in"] == "0.26"
    assert "upgrade to 0.26" in found["releases"]


def test_the_pass_is_named_within_the_snippets_own_context_with_a_workaround(run):
    snippet = """import tvm
from tvm import relay
unrelated = [1, 2, 3]
print(unrelated)

@relay.transform.function_pass(opt_level=3, name="Tidy")
def tidy(function, module, context):
    raise ValueError("cannot tidy this function")

x = relay.var("x", shape=(2,))
with tvm.transform.PassContext(opt_level=3):
    tvm.transform.Sequential([tidy])(tvm.IRModule.from_expr(relay.nn.relu(x)))
"""
    found = run(snippet=snippet, diagnose=True)["diagnosis"]
    assert found["pass"] == "Tidy" and "nn.relu" in found["ir"]
    assert found["workaround"].startswith("It runs to its end") and found["workaround_patch"]
    assert (found["fails_on"], list(found["undecided_on"])) == (["0.19"], ["0.27"])
    assert "tidy" in found["bug_report"] and "unrelated" not in found["bug_report"]


def test_a_crash_gets_its_line_and_its_frames(run):
    snippet = "from tvm import te\nte.compute((8,), lambda i: None)\n"
    found = run(snippet=snippet, diagnose=True, runtime="relax-0.27")["diagnosis"]
    assert found["line"] == "Line 2: te.compute((8,), lambda i: None)", found
    assert found["frames"][0].startswith("tvm::te::ComputeOp"), found
    assert any(fact["kind"] == "crash" for fact in found["facts"]), found


def test_when_time_is_up_it_gives_what_it_has(run, settings):
    settings.DIAGNOSIS_SECONDS = 0
    done = run(snippet="raise KeyError(3)", diagnose=True)
    assert (
        done["state"] == "done" and done["diagnosis"]["out_of_time"] and "KeyError" in done["error"]
    )


def test_a_second_diagnosis_waits_and_an_ordinary_run_does_not(run):
    with diagnosing.one_at_a_time():
        assert run(snippet="print(1)", diagnose=True)["state"] == "queued"
        assert run(snippet="print(1)")["outcome"] == "no_error"

"""Sound models are not blamed for our inputs, and a reduced model holds none of its owner's data."""

import io
import json

import numpy as np
import pytest

from runner.reproduce.diagnose import scripts
from runner.sandbox.limits import Limits
from runner.sandbox.pool import Pool
from tests.runtimes import runtime

SOUND = {
    "free sizes": """g (float[n,3,h,w] x) => (float[n,3,a,b] y) {
        y = MaxPool<kernel_shape = [7, 7]>(x) }""",
    "free channels": """g (float[n,c,h,w] x) => (float[n,1,a,b] y) <float[1,3,1,1] k = {1, 2, 3}> {
        y = Conv(x, k) }""",
    "size of -1": "g (float[-1,4] x) => (float[-1,4] y) { y = Relu(x) }",
    "hidden NaN": "g (float[9] x) => (float[9] y) { a = Log(x)\ny = Max(a, x) }",
    "two rows": """g (int64[1,9] x) => (float[1,9] y) <float[2] table = {3, 4}> {
        y = Gather(table, x) }""",
    "bfloat16": """g (float[64] x) => (float[64] y) {
        a = Cast<to = 16>(x)\nb = Mul(a, a)\nc = Add(b, a)\ny = Cast<to = 1>(c) }""",
    "no shape on the output": "g (float[4] x) => (float[] y) { y = Relu(x) }",
}
OTHERS = {
    "sequence": "g (seq(float[2]) x) => (float[4] y) { y = ConcatFromSequence<axis = 0>(x) }",
    "no input fits": """g (float[n] x) => (float[7,13] y) <int64[2] s = {7, 13}> {
        y = Reshape(x, s) }""",
}
CHECK_EACH = """
import json, onnx
from tvmkb_jailed import run_model
for name, graph in {graphs!r}.items():
    model = onnx.parser.parse_model('<ir_version: 8, opset_import: ["": 13]>' + graph)
    onnx.save(model, "model.onnx")
    print("\\n==", name, "==")
    try:
        run_model.check("model.onnx")
    except Exception as error:
        print("raised", type(error).__name__, error)
print("\\n== empty ==")
open("model.onnx", "wb").close()
try:
    run_model.check("model.onnx")
except Exception as error:
    print("raised", type(error).__name__, error)
"""
PRIVATE = """
import numpy as np, onnx
from tvmkb_jailed import find_node
model = onnx.parser.parse_model('<ir_version: 8, opset_import: ["": 13]>' + {graph!r})
for node in model.graph.node:
    node.doc_string = "/home/alice/secret_project/net.py(12)"
onnx.save(model, "model.onnx")
np.savez("own.npz", x=np.float32([1234.5, 2, 3]))
{change}
find_node.main("model.onnx", ["own.npz"], 50)
"""


@pytest.fixture(scope="module")
def verdicts():
    source = CHECK_EACH.format(graphs=SOUND | OTHERS)
    done = Pool(Limits(seconds=120)).run(runtime("relax-0.27"), source, scripts.FILES, cold=True)
    assert done.clean, done.log
    return dict(part.split(" ==\n") for part in done.stdout.split("\n== ")[1:])


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_model_is_compared_on_inputs_that_suit_it(verdicts, name):
    assert "agrees with" in verdicts[name] and "We made up the inputs x" in verdicts[name]


def test_a_model_that_we_cannot_feed_is_not_tvms_failure(verdicts):
    assert "raised NotChecked" in verdicts["no input fits"]
    assert "Attach inputs" in verdicts["no input fits"]
    assert "raised NotChecked The model takes a sequence" in verdicts["sequence"]
    assert "raised ModelInvalid" in verdicts["empty"] and "may be empty" in verdicts["empty"]


def test_a_file_of_inputs_is_known_by_its_ending_in_any_case():
    assert scripts.inputs_in(["model.onnx", "X.NPY", "y.npz"]) == ["X.NPY", "y.npz"]


def reduced(graph, change=""):
    source = PRIVATE.format(graph=graph, change=change)
    done = Pool(Limits()).run(
        runtime("relax-0.27"), source, scripts.FILES, cold=True, collect=scripts.HANDED_BACK
    )
    assert done.clean, done.log
    inputs = np.load(io.BytesIO(done.files["tvmkb-inputs.npz"]))
    shareable = json.loads(done.files[scripts.FINDINGS]).get("shareable", False)
    return shareable, done.files["tvmkb-reduced.onnx"], inputs["x"]


def test_a_reduced_model_has_made_up_values_where_they_show_the_fault():
    graph = """g (float[3] x) => (float[3] y) <float[3] w = {777.25, 1, 2}> {
        y = com.example.Mine(x, w) }"""
    change = (
        'model.opset_import.add(domain="com.example", version=1)\nonnx.save(model, "model.onnx")'
    )
    shareable, model, x = reduced(graph, change)
    assert shareable and b"Mine" in model and b"alice" not in model
    assert np.float32(777.25).tobytes() not in model and 1234.5 not in x


def test_a_fault_that_needs_the_owners_values_is_not_shareable():
    # TVM is made to be wrong above 1000 only.
    change = (
        "from tvmkb_jailed import run_model\nrun = run_model.run\n"
        "run_model.run = lambda *given: [each.clip(None, 1000) for each in run(*given)]"
    )
    shareable, model, x = reduced("g (float[3] x) => (float[3] y) { y = Relu(x) }", change)
    assert not shareable and 1234.5 in x and b"alice" not in model

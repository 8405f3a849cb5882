"""`tvmkb ask --` around scripts of our own, on the real TVM."""

import subprocess
import sys

import pytest

from tests.runtimes import runtime
from tvmkb_client import ask, own_code, own_fixes, wrapping

HIDDEN = """\
import tvm
from tvm.script import relax as R
@R.function
def main(x: R.Tensor((2,), "float32")):
    return R.relu(x)
"""
RENAMED = """\
import numpy as np, tvm
weights = np.full((2, 3), 4242.5, "float32")
a = tvm.nd.array(weights)

b = tvm.nd.empty((2,))
"""


@pytest.fixture
def wrapped(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TOPHUB_LOCATION", "NONE")
    monkeypatch.delenv("TVM_BACKTRACE", raising=False)

    def command(source):
        monkeypatch.delenv("PYTEST_CURRENT_TEST")  # With it, TVM hides nothing.
        (tmp_path / "build.py").write_text(source)
        return [str(runtime("relax-0.27").folder / "bin/python"), "build.py"]

    return command


def test_a_hidden_diagnostic_is_recovered_and_gets_no_unrelated_rename(wrapped):
    ended = wrapping.run(wrapped(HIDDEN), sys.stdout)
    log = ended.log.decode()
    assert ended.code == 1 and "no attribute 'relu'" in ended.hidden
    assert "TVM_BACKTRACE" not in log and "DiagnosticError" in log
    assert str(line := own_code.failing_line(log)) == "build.py:5: return R.relu(x)"
    error = {"message": ended.hidden.split("\n")[0]}
    answer = {"tvm_version": "0.27", "verdict": "unknown", "error": error}
    assert own_fixes.suggestion(line, answer, log) == ""


def test_a_rename_is_a_diff_of_their_file_and_only_shapes_are_sent(
    wrapped, live_server, capfd, as_remote, tmp_path
):
    ask.main(["--site", live_server.url, "--", *wrapped(RENAMED)])
    said, (sent,) = capfd.readouterr().err, as_remote
    assert "build.py:3: a = tvm.nd.array(weights)" in said and "(not run)" in said
    assert "+a = tvm.runtime.tensor(weights)" in said
    assert "`tvmkb port build.py --to 0.27` fixes this and 1 more line." in said
    assert b"weights: numpy.ndarray (2, 3) float32" in sent and b"\nnumpy==" in sent
    assert b"4242" not in sent and b"nd.empty" not in sent
    assert (tmp_path / "build.py").read_text() == RENAMED


def test_a_crash_after_tvm_is_loaded_has_its_python_line(wrapped):
    ended = wrapping.run(wrapped("import tvm, ctypes\n\nctypes.string_at(8)\n"), sys.stdout)
    assert ended.code == 139 and b"Segfault" in ended.log
    assert str(own_code.failing_line(ended.log.decode())) == "build.py:3: ctypes.string_at(8)"


def test_the_command_keeps_its_path_and_its_own_sitecustomize(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("OWN = 1")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    command = [sys.executable, "-c", "import sys, sitecustomize as s; print(s.OWN, sys.path)"]
    alone = subprocess.check_output(command, text=True)
    assert wrapping.run(command, sys.stdout).log.decode().strip() == alone.strip()


def test_a_cases_rewrite_is_a_diff_of_their_file(tmp_path):
    (path := tmp_path / "a.py").write_text("import tvm\ntvm.build(f, name='g', tgt='llvm')\n")
    fix = {
        "applies": None,
        "rewrite": {"name": "drop_keyword", "params": {"call": "tvm.build", "keyword": "tgt"}},
    }
    answer = {"tvm_version": "0.19", "verdict": "known", "matches": [{"case": {"fixes": [fix]}}]}
    answer["error"] = {"message": "build() got an unexpected keyword argument 'tgt'"}
    said = own_fixes.suggestion(own_code.FailingLine(path, 2), answer, "")
    assert "+tvm.build(f, name='g')" in said and f"`tvmkb run {path} --apply`" in said

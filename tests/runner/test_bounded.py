import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runner import bounded
from runner.bounded import repair, rewrite
from runner.editing.results import BadRewrite
from runner.snippets import repairing

OLD = "import tvm\ntvm.context('cpu')\n"


def test_the_parser_gets_none_of_the_callers_environment(monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "postgres://secret")
    process = bounded._start()
    try:
        assert "DATABASE_URL" not in psutil.Process(process.pid).environ()
    finally:
        bounded._stop(process)


@pytest.mark.parametrize(
    "attempt", ["open('/etc/passwd')", "socket.socket()", "os.fork()", "bytearray(2**31)"]
)
def test_a_confined_parser_cannot_reach_beyond_its_pipes(attempt):
    code = f"import os, socket\nfrom runner.bounded_worker import confine\nconfine()\ntry: {attempt}\nexcept (OSError, MemoryError): print('refused', os.getuid() != 0)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "refused True\n"


def test_a_snippet_is_never_run(tmp_path):
    tmp_path.chmod(0o777)
    code = f"import tvm\ntvm.context(open({str(tmp_path / 'ran')!r}, 'w'))\n"
    assert rewrite(repair(code).source, "rename_api", {"old": "tvm.device", "new": "tvm.cpu"})
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "text",
    [
        "x = " + "(" * 50_000,
        OLD + "x = " + "-" * 50_000 + "1",
        OLD + "x = " + "+".join(["a"] * 20_000),
        "x = 1\n" * 60_000,
        "x = '\ud800'",
    ],
    ids=["brackets", "signs", "sum", "too long", "surrogate"],
)
def test_hostile_text_is_refused_and_the_next_snippet_is_served(text):
    assert repair(text).cannot_run
    assert rewrite(text, "update_apis", {}) is None
    assert "tvm.device" in repair(OLD).source


def test_a_parser_that_stalls_is_killed_and_replaced(monkeypatch):
    repair(OLD)
    stalled = bounded._idle[-1]
    os.killpg(stalled.pid, signal.SIGSTOP)
    with monkeypatch.context() as patch:
        patch.setattr(bounded, "WALL_SECONDS", 0.2)
        assert repair(OLD).cannot_run
    assert "tvm.device" in repair(OLD).source
    assert stalled.returncode == -signal.SIGKILL


def test_concurrent_callers_each_get_their_own_answer():
    texts = [f"print({number})\n" for number in range(24)]
    with ThreadPoolExecutor(3) as threads:
        assert [found.source for found in threads.map(repair, texts)] == texts


PIECES = [*"()[]{}'\"`#\\:=,“>\t\n\r\x0c", "    ", "```", ">>> ", "print ", "def f():", "if x:", "else:", "import tvm", "tvm.context", "relay.var", "fn (%x", "def @main(", "METADATA:", "free_var %", "é", "1 ", "with a:", '"llvm -target=x"']  # fmt: skip


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_gives_python_or_a_reason(text):
    repaired = repairing.repair(text, "", None, None)
    assert repaired.cannot_run or repairing.syntax_error(repaired.source) is None


@pytest.mark.parametrize(
    ("name", "params", "complaint"),
    [
        ("eval", {}, "no rewrite is named"),
        ("set_opt_level", {}, "needs 'level'"),
        ("set_opt_level", {"level": "2", "more": "1"}, "no parameter 'more'"),
        ("set_opt_level", {"level": "2\nimport os"}, "must be a level"),
        ("rename_api", {"old": "tvm.context", "new": "os.system"}, "must be a full name"),
        ("disable_pass", {"name": '"]); exit("'}, "must be"),
        ("set_keyword", {"call": "build", "keyword": "x", "value": "__import__('os')"}, "literal"),
        ("set_keyword", {"call": "build", "keyword": "x", "value": '"" + f() + ""'}, "literal"),
    ],
)
def test_parameters_that_are_not_plain_data_are_refused(name, params, complaint):
    with pytest.raises(BadRewrite, match=complaint):
        rewrite(OLD, name, params)

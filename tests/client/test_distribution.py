"""The light client, installed as its users install it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from kb.accounts.models import Token
from matcher.logs.redact import redact
from runner.conda import install_once
from tests import factories

ROOT = Path(__file__).parents[2]
PRIVATE = "/home/alice/x ssh bob@10.1.2.3 C:\\Users\\Jörg\\a https://u:p4ssw0rd@a.example token=abcd1234efgh5678"
IMPORT_ALL = """
import importlib, pkgutil, tvmkb_client
for each in pkgutil.iter_modules(tvmkb_client.__path__, "tvmkb_client."):
    each.name.endswith("agent_runs") or importlib.import_module(each.name)
from runner.fixes.registry import rewrites
print("rewrites:", len(rewrites()) > 0)
"""


def oldest_python(folder):
    return install_once(folder / "complete", ["python=3.10"]) / "bin/python"


@pytest.mark.slow
def test_it_is_small_and_works_on_python_3_10_away_from_the_checkout(
    live_server, settings, tmp_path
):
    python = oldest_python(settings.DATA_DIR / "test-python-3.10")
    subprocess.run([python, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    pip = [sys.executable, "-m", "pip", "--python", tmp_path / "env/bin/python", "install", "-q"]
    subprocess.run([*pip, ROOT / "client"], check=True)
    files = [path for path in (tmp_path / "env/lib").rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) < 30e6
    assert [path.name for path in files if path.suffix == ".xz"] == ["table.tsv.xz"]
    assert not {"django", "numpy", "torch", "pydantic"} & {path.parent.name for path in files}

    settings.ACCESS = "private"
    case = factories.published()
    token = Token.issue(factories.user(), "laptop")[1]
    given = {"TVMKB_TOKEN": token, "TVMKB_URL": live_server.url, "PYTHONPATH": ""}

    def run(program, *arguments):
        command = [tmp_path / "env/bin" / program, *arguments]
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | given, capture_output=True, text=True
        )
        return done.stdout + done.stderr

    (tmp_path / "log").write_text(factories.WIDGET_LOG)
    (tmp_path / "old.py").write_text("import tvm\ntvm.nd.array([1])\n")
    assert case.title in run("tvmkb", "ask", "log")
    assert "+tvm.runtime.tensor" in run("tvmkb", "port", "old.py", "--to", "0.27", "--diff")
    assert "no such runtime" in run("tvmkb", "run", "old.py", "--runtime", "none")
    assert "MCP SDK" in run("tvmkb", "mcp") and "light client" in run("tvmkb", "up")
    remote = f"from tvmkb_client.site import Site; print(Site('https://a.example').redacted({PRIVATE!r}).decode())"
    assert run("python", "-c", remote).split("\n")[0] == redact(PRIVATE) != PRIVATE
    assert run("python", "-c", IMPORT_ALL) == "rewrites: True\n"
    (tmp_path / "fails.py").write_text("sizes = [1]\nsizes[2]\n")
    wrapped = run("tvmkb", "ask", "--", python, "fails.py")
    assert "fails.py:2: sizes[2]\n    sizes: list of 1" in wrapped

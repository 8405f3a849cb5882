import dataclasses
import re
import subprocess
from pathlib import Path

import pytest

from runner.reproduce.request import Question, Suspect, choose_runtime
from runner.runtimes.installing import install_pinned, register_interpreter
from runner.runtimes.recipes import PINNED, REQUIREMENTS, Recipe, is_outdated, matching_ffi
from runner.runtimes.selftest import explain, self_test
from runner.runtimes.store import RuntimeProblem, Store
from runner.sandbox import bubblewrap, jail
from runner.sandbox.limits import Limits
from runner.sandbox.pool import Pool
from runner.sandbox.process import SandboxError
from tests.factories import content
from tests.runtimes import runtime


@pytest.fixture
def store(tmp_path):
    """An empty store below a closed folder, which borrows only bubblewrap."""
    tmp_path.chmod(0o700)
    (root := tmp_path / "runtimes").mkdir()
    (root / bubblewrap.FOLDER).symlink_to(runtime().folder.parent / bubblewrap.FOLDER)
    return Store(root)


@pytest.mark.parametrize("name", PINNED)
def test_a_pinned_runtime_has_its_pins_and_passes_the_self_test(name):
    pinned = re.findall(r"^\S+==\S+", (REQUIREMENTS / f"{name}.txt").read_text(), re.MULTILINE)
    assert set(pinned) <= {pin.lower().replace("_", "-") for pin in runtime(name).pins}
    assert matching_ffi(Path(runtime(name).package)) in (None, *pinned)
    assert not is_outdated(runtime(name))
    assert self_test(runtime(name), Limits()) == ""


def test_a_runtimes_python_has_no_debug_information_for_tvm_to_read():
    assert b".debug_info" not in (runtime("relax-0.27").folder / "bin/python").read_bytes()


def sizes_by_inode(folder):
    return {each.st_ino: each.st_size for each in map(Path.lstat, folder.rglob("*"))}


def test_a_further_runtime_takes_under_a_gigabyte_of_its_own():
    # Not by link count: another test may hold hard links to the runtime just now.
    shared = sizes_by_inode(runtime().folder)
    for name in ("tvm-0.21.0", "tvm-0.25.0", "tvm-0.26.0"):
        sizes = sizes_by_inode(runtime(name).folder)
        assert 10**8 < sum(sizes[inode] for inode in sizes.keys() - shared.keys()) < 10**9


@pytest.mark.parametrize("release", ["0.25", "0.25.0", "0.25.0.post1"])
def test_a_release_with_pins_gets_them_however_it_is_written(release):
    assert Recipe(release).pins == REQUIREMENTS / "tvm-0.25.0.txt"
    assert Recipe("0.25.1").pins is None


def test_a_teams_build_that_fails_a_step_is_refused(store, tmp_path, monkeypatch):
    (broken := tmp_path / "broken").mkdir()
    (broken / "onnx.py").write_text("raise ImportError('built for another protobuf')")
    monkeypatch.setenv("PYTHONPATH", str(broken))
    with pytest.raises(RuntimeProblem, match=r"cannot import an ONNX model .* another protobuf"):
        register_interpreter(store, "team", runtime().folder / "bin/python", [], print)
    assert store.installed() == []


def test_installing_again_does_nothing():
    said = []
    assert install_pinned(Store(runtime().folder.parent), "relay-0.19", said.append) == runtime()
    assert said == []


def test_a_teams_build_runs_from_below_a_closed_folder(store, tmp_path, monkeypatch):
    venv, build = tmp_path / "venv", tmp_path / "build"
    python = runtime().folder / "bin" / "python"
    subprocess.run(
        [python, "-m", "venv", "--without-pip", "--system-site-packages", venv], check=True
    )
    build.mkdir()
    (build / "team_ops.py").write_text("NAME = 'ours'")
    (tmp_path / "secret").write_text("not for snippets")
    monkeypatch.setenv("PYTHONPATH", str(build))

    register_interpreter(store, "team", venv / "bin" / "python", [], print)

    source = f"import os, team_ops, tvm; print(team_ops.NAME, sorted(os.listdir('{tmp_path}')))"
    seen = Pool(Limits()).run(store.find("team"), source, cold=True)
    assert seen.stdout == "ours ['build', 'venv']\n", seen.stderr
    store.remove("team")
    assert store.installed() == []
    assert (venv / "bin" / "python").exists()


def test_a_build_that_would_expose_the_data_directory_is_refused(store, tmp_path):
    with pytest.raises(RuntimeProblem, match="would be able to read"):
        register_interpreter(store, "team", runtime().folder / "bin/python", [tmp_path], print)


@pytest.mark.parametrize("python", ["/no/such/python", "/bin/false"])
def test_an_interpreter_without_tvm_is_refused(store, python):
    with pytest.raises(RuntimeProblem, match="cannot"):
        register_interpreter(store, "team", Path(python), [], print)


@pytest.mark.parametrize("name", ["..", "../models", "", ".bubblewrap", "A"])
def test_a_name_cannot_leave_the_store(store, name):
    assert store.find(name) is None
    with pytest.raises(RuntimeProblem):
        store.remove(name)


def test_a_half_installed_runtime_is_not_listed_and_its_lock_shows(store):
    with store.lock("relay-0.19"):
        store.folder("relay-0.19").mkdir()
        assert (store.is_installing("relay-0.19"), store.installed()) == (True, [])
    assert not store.is_installing("relay-0.19")


def test_a_jail_that_cannot_start_runs_nothing_and_says_why(store, tmp_path):
    store.folder("empty").mkdir()
    broken = dataclasses.replace(runtime(), folder=store.folder("empty"))
    with pytest.raises(SandboxError):
        Pool(Limits()).run(broken, f"open('{tmp_path}/ran', 'w')")
    assert not (tmp_path / "ran").exists()
    assert "tvmkb runtime remove" in self_test(broken, Limits())


def test_the_guest_takes_no_snippet_in_a_jail_with_a_wall_missing(monkeypatch):
    monkeypatch.setattr(jail, "ISOLATION", (*jail.ISOLATION, "--as-pid-1"))
    with pytest.raises(SandboxError, match=r"not confined \(processes\)"):
        Pool(Limits()).run(runtime(), "pass", cold=True)


@pytest.mark.parametrize(
    "said",
    [
        "bwrap: setting up uid map: Permission denied",
        "bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted",
        "bwrap: Creating new namespace failed: Operation not permitted",
    ],
)
def test_forbidden_user_namespaces_get_their_remedy(said):
    assert "AppArmor" in explain(SandboxError(said))


RELAY, RELAX = "from tvm import relay\n", "from tvm import relax\n"


@pytest.mark.parametrize(
    ("snippet", "version", "affected", "chosen"),
    [
        (RELAY, None, "", "relay-0.19"),
        (RELAX, None, "", "relax-0.27"),
        (RELAX, "0.18.dev0", "", "relay-0.19"),
        (RELAY, "0.6.dev", "<0.7", "relay-0.19"),
        (RELAX, "0.24.0", "", "tvm-0.25"),
        (RELAY, "0.20.0", ">=0.20", "tvm-0.25"),
        (RELAY, None, ">=0.20", "relax-0.27"),
    ],
)
def test_the_runtime_is_the_nearest_that_can_have_the_fault(snippet, version, affected, chosen):
    added = dataclasses.replace(runtime(), name="tvm-0.25", tvm_version="0.25.0")
    suspects = (Suspect("a-case", content(affected=affected)),)
    question = Question(snippet, suspects=suspects, tvm_version=version)
    assert choose_runtime(question, [added]) == chosen

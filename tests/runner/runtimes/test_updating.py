"""A runtime as tvmkb 0.1.0 installed it, with the newest tvm-ffi that pip could find."""

import dataclasses
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from kb.runs import host
from runner.runtimes.recipes import PINNED
from runner.runtimes.selftest import self_test
from runner.runtimes.store import BUNDLED, RuntimeProblem
from runner.sandbox.limits import Limits
from tests.runtimes import ALL_RUNTIMES_DIR, runtime

TOO_NEW = "apache-tvm-ffi==0.1.16"


@pytest.fixture
def broken(settings):
    sound = runtime("tvm-0.26.0")
    with tempfile.TemporaryDirectory(dir=settings.DATA_DIR) as root:  # Where hard links can reach.
        settings.RUNTIMES_DIR = Path(root)
        for name in (*BUNDLED, ".tools", ".bubblewrap"):
            Path(root, name).symlink_to(ALL_RUNTIMES_DIR / name)
        folder = shutil.copytree(sound.folder, Path(root, "mine"), True, copy_function=os.link)
        pip = [folder / "bin/python", "-I", "-m", "pip", "install", "-q", "--no-deps", TOO_NEW]
        subprocess.run(pip, check=True)
        pins = (TOO_NEW, *(pin for pin in sound.pins if "ffi==" not in pin))
        package = str(folder / Path(sound.package).relative_to(sound.folder))
        old = dataclasses.replace(sound, folder=folder, recipe="old", pins=pins, package=package)
        host.store().save(old)
        yield host.store().find("mine")


def test_a_runtime_with_too_new_a_tvm_ffi_is_not_used_until_an_upgrade_mends_it(
    broken, monkeypatch
):
    problem = self_test(broken, Limits())
    assert "cannot serialise an expression" in problem and "Segmentation fault" in problem
    assert "tvmkb runtime add --defaults" in problem
    with pytest.raises(RuntimeProblem, match="tvm-ffi that its TVM crashes with"):
        host.runtime("mine")
    assert [each.name for each in host.every_runtime()] == list(BUNDLED)
    with host.store().lock(host.DEFAULTS_LOCK), pytest.raises(host.StillInstalling):
        host.runtime("mine")

    monkeypatch.delitem(PINNED, "tvm-0.26.0")  # As for a release that is newer than our pins.
    with monkeypatch.context() as offline:
        offline.setenv("PIP_NO_INDEX", "1")
        with pytest.raises(CommandError, match="pip could not install mine"):
            call_command("runtime", "add", "--defaults")
    assert host.store().find("mine") == broken

    call_command("runtime", "add", "--defaults")
    mended = host.runtime("mine")
    assert "apache-tvm-ffi==0.1.13.post2" in mended.pins
    assert Path(mended.package, "__init__.py").is_file()
    assert self_test(mended, Limits()) == ""

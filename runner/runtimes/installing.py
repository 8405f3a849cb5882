"""Install runtimes into the store, or register an interpreter that a team built."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from runner.conda import install_once, is_installed, readable_by_all
from runner.runtimes.recipes import PINNED, Recipe, matching_ffi, recipe_of
from runner.runtimes.selftest import failing_step
from runner.runtimes.store import BUNDLED, RuntimeProblem, Store
from runner.sandbox import bubblewrap
from runner.sandbox.limits import Limits
from runner.sandbox.process import SandboxError
from runner.sandbox.runtime import Runtime

BUILD_VARIABLES = ("PYTHONPATH", "TVM_LIBRARY_PATH", "TVM_HOME", "LD_LIBRARY_PATH")
# These would send the packages somewhere other than the runtime's prefix.
_MISDIRECTING = re.compile(r"PYTHON.*|PIP_(USER|TARGET|PREFIX|ROOT|PYTHON|REQUIRE_VIRTUALENV)")

Report = Callable[[str], object]


def install_pinned(store: Store, name: str, report: Report, *, torch: bool = False) -> Runtime:
    """Install one of PINNED, or bring it up to date; quick when there is nothing to do."""
    return _install(store, name, Recipe(PINNED[name], torch), report)


def install_release(
    store: Store, name: str, release: str, report: Report, *, torch: bool = False
) -> Runtime:
    """Install a release of TVM under a name of the user's choice."""
    _refuse_bundled_name(name)
    return _install(store, name, Recipe(release, torch), report)


def update(store: Store, runtime: Runtime, report: Report, *, torch: bool = False) -> Runtime:
    """Install a runtime again if its recipe has changed. A team's own build is left alone."""
    recipe = recipe_of(runtime)
    if recipe is None:
        return runtime
    return _install(store, runtime.name, replace(recipe, torch=torch), report)


def register_interpreter(
    store: Store, name: str, python: Path, mounts: Sequence[Path], report: Report
) -> Runtime:
    """Record which host folders a team's own Python needs in order to import its TVM."""
    _refuse_bundled_name(name)
    folder, python = store.folder(name), python.absolute()
    environment = {
        key: os.pathsep.join(str(Path(part).absolute()) for part in value.split(os.pathsep) if part)
        for key in BUILD_VARIABLES
        if (value := os.environ.get(key))
    }
    facts = _probe(python, environment)
    needed = {Path(path) for path in facts.pop("folders")} | {path.absolute() for path in mounts}
    shown = sorted(path for path in needed if not needed.intersection(path.parents))
    for path in shown:
        if not path.exists():
            raise RuntimeProblem(f"{path} does not exist.")
        for private in (Path.home(), store.root, Path.cwd() / ".env"):
            if private.exists() and private.resolve().is_relative_to(path.resolve()):
                raise RuntimeProblem(
                    f"Snippets would be able to read {path}, which holds {private}. "
                    "Keep the interpreter and the TVM build in folders of their own."
                )
    with readable_by_all(), store.lock(name):
        if (folder / "conda-meta").exists():
            raise RuntimeProblem(f"{name} is installed already; remove it first.")
        _provide_bubblewrap(store, report)
        runtime = Runtime(
            name,
            folder,
            interpreter=str(python),
            mounts=tuple(map(str, shown)),
            environment=environment,
            **facts,
        )
        _refuse_if_broken(runtime, " Fix your build, or use --mount for what is missing.")
        folder.mkdir(exist_ok=True)
        store.save(runtime)
    return runtime


def _install(store: Store, name: str, recipe: Recipe, report: Report) -> Runtime:
    """Build the runtime beside its folder, so that a failure leaves the installed one as it was."""
    folder = store.folder(name)
    draft = folder.with_name(f".{name}.new")
    with readable_by_all(), store.lock(name) as lock:
        _provide_bubblewrap(store, report)
        installed = store.find(name)
        if installed and (before := recipe_of(installed)):
            recipe = replace(recipe, torch=recipe.torch or before.torch)
            if recipe.matches(installed):
                return installed
        tools = _provide_tools(store, recipe, report)
        report(f"{name}: installing TVM")
        try:
            shutil.rmtree(draft, ignore_errors=True)
            # Hard links, so that all runtimes share one Python and one compiler on disk.
            shutil.copytree(tools, draft, symlinks=True, copy_function=os.link)
            _strip_python(draft)
            runtime = _add_wheels(name, draft, recipe, lock)
            _refuse_if_broken(runtime)
            package = folder / Path(runtime.package).relative_to(draft.resolve())
            store.save(replace(runtime, package=str(package)))
            store.move_in(draft, name)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    report(f"{name}: ready, with TVM {runtime.tvm_version}")
    return replace(runtime, folder=folder, package=str(package))


def _strip_python(prefix: Path) -> None:
    """Remove the interpreter's debug information.

    TVM 0.27 reads all of it for a backtrace while it is imported, which nearly doubles that time.
    """
    python, stripped = (prefix / "bin" / "python").resolve(), prefix / "bin" / "stripped"
    strip = next(prefix.glob("bin/*-conda-linux-gnu-strip"))
    subprocess.run([strip, "--strip-debug", "-o", stripped, python], check=True)
    stripped.replace(python)  # A new file, since other runtimes hold hard links to the old one.


def _add_wheels(name: str, prefix: Path, recipe: Recipe, lock: int) -> Runtime:
    python = prefix.resolve() / "bin" / "python"

    def pip_install(*wheels: str) -> None:
        pip = [str(python), "-I", "-m", "pip", "install", "--quiet", "--only-binary=:all:"]
        done = subprocess.run(
            [*pip, "--no-input", "--no-user", *wheels],
            env={key: text for key, text in os.environ.items() if not _MISDIRECTING.fullmatch(key)},
            pass_fds=[lock],  # pip holds the lock too, even if we are killed.
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise RuntimeProblem(f"pip could not install {name}:\n{done.stderr[-1500:].strip()}")

    pip_install(*recipe.wheels)
    if not recipe.pins and (ffi := matching_ffi(next(prefix.glob("lib/*/site-packages/tvm")))):
        pip_install("--no-deps", ffi)
    facts = _probe(python, {})
    del facts["folders"]
    return Runtime(name, prefix, recipe=recipe.digest, **facts)


def _refuse_if_broken(runtime: Runtime, advice: str = "") -> None:
    # A jail that cannot start is the host's fault, not the runtime's; `doctor` gives the remedy.
    with suppress(SandboxError):
        if fault := failing_step(runtime, Limits()):
            raise RuntimeProblem(f"{runtime.name} fails its self-test. {fault}{advice}")


def _provide_tools(store: Store, recipe: Recipe, report: Report) -> Path:
    prefix = store.root / (".tools-torch" if recipe.torch else ".tools")
    marker, stamp = prefix / "complete", str(recipe.tools)
    with store.lock(prefix.name[1:]):
        if not is_installed(marker, stamp):
            report("Installing Python and a C++ compiler" + (", with PyTorch" * recipe.torch))
        return install_once(marker, recipe.tools, stamp)


def _provide_bubblewrap(store: Store, report: Report) -> None:
    with store.lock("bubblewrap"):
        bubblewrap.provide(store.root, report)


def _probe(python: Path, environment: Mapping[str, str]) -> dict[str, Any]:
    script = Path(__file__).with_name("probe.py")
    try:
        done = subprocess.run(
            [str(python), "-s", "-c", script.read_text("utf-8")],
            env={**environment, "TOPHUB_LOCATION": "NONE"},
            cwd="/",
            capture_output=True,
            text=True,
            timeout=300,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise RuntimeProblem(f"{python} cannot be run: {error}") from error
    if done.returncode or not done.stdout.rstrip().endswith("}"):
        raise RuntimeProblem(f"{python} cannot import TVM:\n{done.stderr[-1500:].strip()}")
    facts = json.loads(done.stdout.splitlines()[-1])
    return {**facts, "pins": tuple(facts["pins"])}


def _refuse_bundled_name(name: str) -> None:
    if name in BUNDLED:
        raise RuntimeProblem(f"Recorded evidence refers to {name}; choose another name.")

"""Diagnoses models with a planted fault, sound models, and bugs from TVM's history.

python -m benchmarks.diagnosis. The method is in docs/diagnosis.md.
"""

import argparse
import io
import json
import statistics
import sys
import time
import tomllib
import zipfile
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.serving import Row
from kb.local.paths import data_dir
from runner.reproduce.diagnose import scripts
from runner.reproduce.diagnose.diagnosis import Diagnosis
from runner.reproduce.diagnose.findings import Findings
from runner.reproduce.request import Question
from runner.runtimes.store import Store
from runner.sandbox.execution import Execution
from runner.sandbox.files import Content
from runner.sandbox.limits import Limits
from runner.sandbox.pool import Pool
from runner.sandbox.runtime import Runtime

Files = dict[str, bytes]
_HERE = Path(__file__).parent
_TIMED = 5
_POOL = Pool(Limits())
_FROM_TEXT = "import onnx\nonnx.save(onnx.parser.parse_model({!r}), 'model.onnx')\n"


def make_models(runtime: Runtime, count: int, seed: int) -> dict[str, Files]:
    """By name: ``sound-N``, or that of the node test whose operator is planted in it."""
    source = f"{(_HERE / 'diagnosis_guest.py').read_text()}\nmain({count}, {seed})\n"
    done = Pool(Limits(seconds=600)).run(runtime, source, scripts.FILES, collect=["models.zip"])
    if not done.clean:
        sys.exit(done.log[-2000:])
    models: dict[str, Files] = {}
    with zipfile.ZipFile(io.BytesIO(done.files["models.zip"])) as archive:
        for path in archive.namelist():
            name, _, file = path.partition("/")
            models.setdefault(name, {})[file] = archive.read(path)
    return models


def find_node(runtime: Runtime, files: Files) -> scripts.JailReport:
    """The step of a diagnosis that names the node and shrinks the model."""
    source = scripts.calling("find_node", "model.onnx", ["inputs.npz"], _POOL.limits.seconds * 0.85)
    given: dict[str, Content] = {**scripts.FILES, **files}
    done = _POOL.run(runtime, source, given, collect=scripts.HANDED_BACK)
    return scripts.report_of(done) or scripts.JailReport()


def diagnose(runtimes: list[Runtime], snippet: str, files: Files) -> tuple[Findings, float, float]:
    """The findings, and the seconds until a node was named and until the end."""
    done: dict[tuple[Runtime, str], Execution] = {}
    started, named = time.perf_counter(), []

    def execute(on: Runtime, label: str, source: str, more: Mapping[str, Content]) -> Execution:
        if (on, source) not in done:
            done[on, source] = _POOL.run(on, source, {**files, **more}, collect=scripts.HANDED_BACK)
        return done[on, source]

    def show(found: Findings) -> None:
        if found.nodes:
            named.append(time.perf_counter() - started)

    source = snippet or scripts.model_script(list(files))
    question = Question(source, attachments=tuple(files), verbatim=not snippet)
    diagnosis = Diagnosis(question, runtimes[0], runtimes, execute, show, 300, _POOL.limits.seconds)
    diagnosis.run()
    seconds = time.perf_counter() - started
    return diagnosis.found, min(named, default=seconds), seconds


def planted_faults(runtimes: list[Runtime], count: int, seed: int) -> Iterator[Row]:
    models = make_models(runtimes[0], count, seed)
    with ThreadPoolExecutor(2) as threads:
        results = threads.map(partial(find_node, runtimes[0]), models.values())
        told = dict(zip(models, results, strict=True))
    faulty = [name for name in models if not name.startswith("sound")]
    missed = [n for n in faulty if [node.name for node in told[n].nodes[:1]] != ["planted"]]
    large = [name for name in faulty if not 0 < told[name].kept <= 3]
    blamed = [
        name for name in models if name not in faulty and (told[name].problem or told[name].invalid)
    ]
    for measure, bad in (("The right node first", missed), ("Shrunk to three nodes", large)):
        target = ">= 0.9" if bad is missed else ">= 0.8"
        yield Row(measure, 1 - len(bad) / len(faulty), target, f"of {len(faulty)}; not {bad}")
    yield Row("Sound models blamed", len(blamed) / count, "<= 0.02", f"of {count}")

    ratios = []
    for files in (models[name] for name in faulty[:: len(faulty) // _TIMED][:_TIMED]):
        started = time.perf_counter()
        _POOL.run(runtimes[0], scripts.model_script(list(files)), files, cold=True)
        cold = time.perf_counter() - started
        ratios.append([seconds / cold for seconds in diagnose(runtimes, "", files)[1:]])
    for measure, target, each in zip(
        ("Naming the node", "A whole diagnosis"),
        ("<= 5", "<= 20"),
        zip(*ratios, strict=True),
        strict=True,
    ):
        yield Row(
            f"{measure}, in cold runs", statistics.median(each), target, f"at most {max(each):.1f}"
        )


def known_bugs(runtimes: list[Runtime]) -> Iterator[Row]:
    bugs = tomllib.loads((_HERE / "diagnosis_bugs.toml").read_text())["bug"]

    def concluded(bug: dict[str, str]) -> Findings:
        made = _FROM_TEXT.format(bug.get("model"))
        files = (
            _POOL.run(runtimes[0], made, cold=True, collect=["*.onnx"]).files
            if "model" in bug
            else {}
        )
        # As its reporter would, ask about a release that has the bug.
        first = sorted(
            runtimes, key=lambda runtime: not runtime.tvm_version.startswith(bug["met_on"])
        )
        return diagnose(first, bug.get("snippet", ""), dict(files))[0]

    with ThreadPoolExecutor(2) as threads:
        found = list(threads.map(concluded, bugs))
    wrong = {
        bug["fix"]: each.releases
        for bug, each in zip(bugs, found, strict=True)
        if each.fixed_in != bug["first_runtime_with_it"]
    }
    detail = f"of {len(bugs)}; not {json.dumps(wrong)}"
    yield Row("The release that fixed it", len(bugs) - len(wrong), ">= 13", detail)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.diagnosis", description=__doc__)
    parser.add_argument("--only", choices=("models", "bugs"))
    parser.add_argument("--count", type=int, default=50, help="models of each kind")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    runtimes = Store(data_dir() / "test-runtimes").installed()
    runtimes.sort(key=lambda runtime: runtime.name != "relax-0.27")
    parts = {
        "models": planted_faults(runtimes, options.count, options.seed),
        "bugs": known_bugs(runtimes),
    }
    rows = (row for name, part in parts.items() if options.only in (None, name) for row in part)
    return 0 if all([row.show() for row in rows]) else 1  # noqa: C419  # Each must be shown.


if __name__ == "__main__":
    sys.exit(main())

import json
from pathlib import Path

import pytest

from runner.sandbox.limits import MIB, Limits
from runner.sandbox.pool import Pool
from tests.runtimes import runtime


@pytest.fixture(scope="session")
def run_all():
    """Run (runtime, source) pairs in the real sandbox; gives each one's status and log."""
    driver = Path(__file__).with_name("forking.py").read_text()
    pool = Pool(Limits(seconds=600, output=8 * MIB))

    def run(jobs):
        results = {}
        for name in {wanted for wanted, _ in jobs}:
            sources = list(dict.fromkeys(source for wanted, source in jobs if wanted == name))
            done = pool.run(runtime(name), driver, {"scripts.json": json.dumps(sources).encode()})
            assert done.clean, done.log
            results |= {(name, s): r for s, r in zip(sources, json.loads(done.stdout), strict=True)}
        return [results[job] for job in jobs]

    return run


@pytest.fixture(scope="session")
def missing_on(run_all):
    """Gives the dotted names that a runtime lacks, one on each line."""

    def missing(name, dotted_names):
        # A module is found without importing it: `tensor_intrin` alone would take 20 seconds.
        script = f"""
import contextlib, importlib.util, pkgutil
for name in {sorted(dotted_names)}:
    with contextlib.suppress(ImportError, AttributeError, ValueError):
        if importlib.util.find_spec(name):
            continue
    try:
        pkgutil.resolve_name(name)
    except (ImportError, AttributeError):
        print(name)
"""
        [(status, log)] = run_all([(name, script)])
        assert status == 0, log
        return log

    return missing

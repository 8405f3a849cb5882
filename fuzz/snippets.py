"""Fuzz the snippet repairer and the rewrites: python -m fuzz.snippets

They are called directly, since the bounded process would turn a fault into a polite refusal.
Nothing is executed.
"""

import ast
import warnings
from contextlib import suppress
from pathlib import Path

import atheris

from fuzz.harness import CASES, fuzz

with atheris.instrument_imports(include=["matcher", "runner"]):
    import runner
    from runner.fixes.applying import rewrite
    from runner.fixes.registry import rewrites
    from runner.snippets.repairing import repair

    REWRITES = rewrites()

RUNTIMES = (None, "relay-0.19", "relax-0.27")
PLAIN_REWRITES = [
    name for name, rule in REWRITES.items() if not any(p.required for p in rule.params.values())
]
SEEDS = (
    ">>> x = relay.var(“x”, shape=(1,))\n>>> if x:\n...     print 'a'\n",
    "```python\n    import topi\n\tctx = tvm.context('cpu')\n```\nAny idea?",
    "v0.0.4\nfn (%x: Tensor[(2), float32], Primitive=1) {\nnn.relu(%x, meta[a.B][0])\n}\n"
    'METADATA:\n{"root": 1, "nodes": [{"type_key": ""}]}',
    "In [1]: %time f()\nOut[1]: 3\n!pip install a\nwith a:\n"
    "b = tvm.build(s, [A], 'llvm -target=a')",
)


def check(data: bytes) -> None:
    choice = len(data)
    runtime = RUNTIMES[choice % len(RUNTIMES)]
    # The bounded process is what stands between these and the site.
    with suppress(RecursionError, MemoryError):
        repaired = repair(
            data.decode(errors="replace"), asked_about="", target=None, runtime=runtime
        )
        if repaired.cannot_run:
            return
        ast.parse(repaired.source)
        name = PLAIN_REWRITES[choice % len(PLAIN_REWRITES)]
        if rewritten := rewrite(repaired.source, name, {}, error="", runtime=runtime):
            ast.parse(rewritten.source)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    scripts = sorted((path.read_text() for path in CASES.glob("*/repro.py")), key=len)
    fuzz(check, [*SEEDS, *scripts[:60]], Path(runner.__file__).parent)

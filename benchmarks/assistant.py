"""How many failing scripts a site's assistant cures, beside its model's first patch with no tools.

Run it with the TVMKB_ASSISTANT_* settings of the site that it asks. The sandbox judges both sides.
"""

import argparse
import json
import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from pydantic_ai import Agent

from kb.assistant.model import FAILURES, configured
from matcher.text import markdown
from tvmkb_client import run
from tvmkb_client.address import add_site_option
from tvmkb_client.site import Site

_FAILING = ("reproduced", "next_error", "fix_confirmed")


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "kb.site.settings")
    parser = argparse.ArgumentParser(prog="python -m benchmarks.assistant", description=__doc__)
    parser.add_argument("file", type=Path, help="JSON lines with script and runtime")
    parser.add_argument("results", type=Path, help="for each script's patches, as JSON lines")
    parser.add_argument("--at-once", type=int, default=2)
    add_site_option(parser)
    options = parser.parse_args()
    site = Site(options.site)
    scripts = list(map(json.loads, options.file.read_text("utf-8").splitlines()))
    rows = []
    with ThreadPoolExecutor(options.at_once) as pool, options.results.open("w") as results:
        for row in filter(None, pool.map(lambda each: _both_ways(site, each), scripts)):
            rows.append(row)
            print(json.dumps(row), file=results, flush=True)
    print(f"{len(rows)} of {len(scripts)} scripts fail. They end in a confirmed fix:")
    for side, words in (("assisted", "with the assistant"), ("alone", "with the first patch")):
        print(f"{sum(row[side]['outcome'] == 'fix_confirmed' for row in rows):5} {words}")


def _both_ways(site: Site, given: dict[str, str]) -> dict[str, Any] | None:
    def ran(**more: object) -> dict[str, Any]:
        fields = {"snippet": given["script"], "runtime": given["runtime"]} | more
        return dict(run.wait_for(site, run.start(site, fields), lambda _: True))

    assisted = ran(assist=True)
    if assisted["outcome"] not in _FAILING:
        return None
    patched = _first_patch(given, assisted["steps"][0]["stderr"])
    alone = ran(patched=patched) if patched else {"outcome": "reproduced"}
    kept = ("outcome", "detail", "error", "patch", "assistant", "url")
    sides = {"assisted": assisted, "alone": alone}
    return given | {name: {key: side.get(key) for key in kept} for name, side in sides.items()}


def _first_patch(given: dict[str, str], log: str) -> str:
    """Empty if the model gives no script, or the same one."""
    question = (
        f"This script fails on Apache TVM {given['runtime'].rpartition('-')[2]}. Give the whole "
        f"corrected script in one block, and keep its checks.\n\n"
        f"{markdown.block(given['script'], 'python')}\n\n{markdown.block(log[-3000:])}"
    )
    try:
        reply = Agent(configured()).run_sync(question).output
    except FAILURES:
        return ""
    script = max(re.findall(r"(?ms)^```\w*\n(.*?)^```", reply), key=len, default="")
    return "" if script.strip() == given["script"].strip() else script


if __name__ == "__main__":
    main()

"""The MCP tools that run code. They report progress, and stop the run when they are cancelled."""

import time
from typing import Any

from anyio import from_thread
from mcp.server.mcpserver import Context

from tvmkb_client import run
from tvmkb_client.lookups import only, without
from tvmkb_client.site import Site

_LONGEST_WAIT_SECONDS = 600
_OUTPUT_KEPT = 1500


class RunTools:
    """Each method's docstring is what the agent reads."""

    def __init__(self, site: Site) -> None:
        self.site = site

    def run_snippet(
        self, context: Context, code: str, runtime: str = "", log: str = "", diagnose: bool = False
    ) -> dict[str, Any]:
        """Run Python code on a real TVM in a sandbox with no GPU or network. If it fails, known
        fixes are tried, and one that works comes back as a patch. `runtime` is relay-0.19,
        relax-0.27 or all; empty chooses by the code. `diagnose` also finds the pass and release."""
        fields = {"snippet": code, "runtime": runtime, "diagnose": diagnose}
        fields["log"] = self.site.redacted(log).decode() if log else ""
        return self._result(run.start(self.site, fields), context)

    def port_code(
        self, context: Context, code: str, to: str = "0.27", then_run: bool = False
    ) -> dict[str, Any]:
        """Rewrite Python code for a later release of TVM. `left` lists what has no mechanical
        successor, such as Relay. With `then_run`, the result is also run on that release."""
        if then_run or self.site.is_remote:
            run.check_for_secrets(code, {})
        self.site.announce("the code")
        ported = self.site.call("POST", "port", json={"snippet": code, "to": to, "run": then_run})
        result = {"run": self._result(ported["run"]["id"], context)} if ported["run"] else {}
        return only(ported, "source changes left not_run") | result

    def _wait(self, run_id: str, context: Context) -> Any:
        """Wait for a run, and report the seconds so far. The SDK calls a tool in a thread."""
        started, reported = time.monotonic(), -1

        def watch(state: Any) -> bool:
            nonlocal reported
            from_thread.check_cancelled()
            if (seconds := int(time.monotonic() - started)) > reported:
                doing = state["steps"][-1]["label"] if state["steps"] else state["detail"]
                from_thread.run(context.report_progress, reported := seconds, None, doing)
            return seconds < _LONGEST_WAIT_SECONDS

        with run.cancelling(self.site, run_id):
            return run.wait_for(self.site, run_id, watch)

    def _result(self, run_id: str, context: Context) -> dict[str, Any]:
        done = self._wait(run_id, context)
        result = without(done, "id position expires_at steps source fix_diff fix_patch")
        for step in done["steps"][:1]:
            result["output"] = (step["stdout"] + step["stderr"])[-_OUTPUT_KEPT:]
        if done["grid"]:
            result["grid"] = [without(row, "patch repairs") for row in done["grid"]]
        if done["diagnosis"]:
            result["diagnosis"] = without(done["diagnosis"], "ir bug_report")
        return result

"""`tvmkb run`: run a script or a model in a site's sandbox, and print the result."""

import argparse
import json
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import tenacity

from matcher.diffs import PatchError, apply_diff, carry_over, with_plain_line_ends
from matcher.logs.secret_check import secret_warnings
from runner.editing.lexing import syntax_error
from tvmkb_client.address import add_site_option
from tvmkb_client.failures import BAD_INPUT, NO_SITE, Failure, Unavailable, reading_replies_of
from tvmkb_client.printing import describe_run, without_traceback
from tvmkb_client.site import Site
from tvmkb_client.sources import SourceFile
from tvmkb_client.terminal import say

OUTAGE_SECONDS = 60
_PASSES = ("no_error", "fix_confirmed")
_EXIT_CODES = {"no_error": 0, "fix_confirmed": 0, "cannot_run": BAD_INPUT, "sandbox_error": NO_SITE}


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "tvmkb run",
        description="Run a script on a real TVM in the site's sandbox, and try the known fixes.",
        epilog="Exit code: 0 it passes, as it is or with the patch; 1 it still fails; "
        "2 it cannot be run; 3 no answer from the site.",
    )
    parser.add_argument("file", type=Path, help="a script, a notebook or an ONNX model")
    parser.add_argument("--attach", type=Path, action="append", default=[], metavar="FILE")
    parser.add_argument("--diagnose", action="store_true", help="find the node, pass and release")
    parser.add_argument("--assist", action="store_true", help="ask the site's model for a patch")
    parser.add_argument("--apply", action="store_true", help="write the fix, if it passed")
    parser.add_argument("--runtime", default="", help="a runtime's name, or all")
    parser.add_argument("--log", type=Path, help="the error that you get, to be met again")
    parser.add_argument("--allow-secrets", action="store_true", help="send what looks like one")
    parser.add_argument("--full", action="store_true", help="print whole tracebacks")
    add_site_option(parser)
    parser.add_argument("--json", action="store_true", help="print the API's result")
    return parser


def main(arguments: list[str]) -> int:
    options = parser().parse_args(arguments)
    try:
        is_script = options.file.suffix.lower() not in (".onnx", ".ipynb")
        script = SourceFile.read(options.file) if is_script else None
        site = Site(options.site)
        fields = {
            "runtime": options.runtime,
            "diagnose": options.diagnose,
            "assist": options.assist,
        }
        fields["snippet"] = with_plain_line_ends(script.text) if script else ""
        if options.log:
            fields["log"] = _log(site, options.log)
        files = options.attach if script else [options.file, *options.attach]
        with reading_replies_of(site.url):
            started = start(site, fields, files, options.allow_secrets)
            run = _follow(site, started, options.full)
            print(json.dumps(run, indent=2)) if options.json else say(describe_run(run))
            if options.apply:
                _apply(run, script)
            elif script and run["fix_patch"] and run["outcome"] in _PASSES:
                say(f"\nAdd --apply to make this change to {script.path}.", sys.stderr)
            return _EXIT_CODES.get(run["outcome"], 1)
    except Failure as failure:
        return failure.report()
    except KeyboardInterrupt:
        return 130


def ask_assistant(site: Site, log: bytes, tvm_version: str) -> Any:
    """The finished run in which the site's model answers a log."""
    fields = {"log": site.log_text(log), "tvm_version": tvm_version, "assist": True}
    return _follow(site, site.call("POST", "runs", json=fields)["id"])


def start(
    site: Site, fields: dict[str, Any], files: Sequence[Path] = (), allow_secrets: bool = False
) -> str:
    """Queue a run, and return its id. Code is sent as it is, since redacting could break it."""
    fields = fields | {"refuse_secrets": not allow_secrets}
    with ExitStack() as stack:
        try:
            sent = [("attachments", (f.name, stack.enter_context(f.open("rb")))) for f in files]
        except OSError as error:
            raise Failure(BAD_INPUT, f"cannot read {error.filename}: {error.strerror}") from None
        if not allow_secrets:
            check_for_secrets(fields["snippet"], dict(file for _, file in sent))
        site.announce("the code and its files" if files else "the code")
        if sent:
            started = site.call("POST", "runs/upload", data=fields, files=sent)
        else:
            started = site.call("POST", "runs", json=fields)
    say(f"tvmkb: the run is at {started['url']}", sys.stderr)
    return str(started["id"])


def check_for_secrets(code: str, files: Mapping[str, IO[bytes]]) -> None:
    if warnings := secret_warnings({"code": code}, files):
        advice = "Nothing was sent. Take it out; `tvmkb run` also has --allow-secrets."
        raise Failure(BAD_INPUT, " ".join([*warnings, advice]))


def wait_for(site: Site, run_id: str, watch: Callable[[Any], bool]) -> Any:
    """Poll until the run is done, or until ``watch``, which sees each state, returns False."""
    # The run goes on while the site restarts or the network is down.
    patiently = tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(Unavailable),
        stop=tenacity.stop_after_delay(OUTAGE_SECONDS),
        wait=tenacity.wait_exponential(0.4, max=5),
        reraise=True,
    )
    while watch(run := patiently(site.call, "GET", f"runs/{run_id}")) and run["state"] != "done":
        time.sleep(0.4)
    return run


@contextmanager
def cancelling(site: Site, run_id: str) -> Iterator[None]:
    """Stops the run on Ctrl-C, or when the task that waits for it is cancelled."""
    try:
        yield
    except Exception:
        raise
    except BaseException:
        with suppress(Failure):
            site.call("POST", f"runs/{run_id}/cancel")
        raise


def _follow(site: Site, run_id: str, is_full: bool = False) -> Any:
    """Show each step and its output as they come. Ctrl-C cancels the run."""
    shown: dict[object, int] = {}

    def show_new(key: object, text: str, is_whole: bool = True) -> None:
        end = len(text) if is_whole else text.rfind("\n") + 1
        if new := text[shown.get(key, 0) : end].removesuffix("\n"):
            say(new, sys.stderr)
        shown[key] = max(end, shown.get(key, 0))

    def watch(run: Any) -> bool:
        if run["state"] == "queued":
            show_new(run["detail"], run["detail"])
        for number, step in enumerate(run["steps"]):
            show_new(number, f"== {step['label']} ({step['runtime']})")
            is_done = step["exit_code"] is not None
            show_new((number, "stdout"), step["stdout"], is_done)
            stderr = step["stderr"] if is_full else without_traceback(step["stderr"], is_done)
            show_new((number, "stderr"), stderr, is_done)
        return True

    with cancelling(site, run_id):
        run = wait_for(site, run_id, watch)
    print(file=sys.stderr)
    return run


def _log(site: Site, path: Path) -> str:
    try:
        return site.log_text(path.read_bytes())
    except OSError as error:
        raise Failure(BAD_INPUT, f"cannot read {path}: {error.strerror}") from None


def _apply(run: Any, script: SourceFile | None) -> None:
    if not (script and run["patch"] and run["outcome"] in _PASSES):
        say("\nNo patch made the script pass, so nothing was changed.", sys.stderr)
        return
    sent = with_plain_line_ends(script.text)
    try:
        text = apply_diff(sent, run["fix_patch"]) if run["fix_patch"] else sent
    except PatchError as error:
        raise Failure(BAD_INPUT, f"the patch does not fit {script.path}: {error}") from None
    if text == sent or syntax_error(text):
        say("\nThe patch depends on repairs for the sandbox, so nothing was changed.", sys.stderr)
        return
    script.write(carry_over(sent, text, script.text) or script.text)
    say(f"\nPatched {script.path}.", sys.stderr)

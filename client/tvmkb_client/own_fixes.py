"""The diff of the user's own file, for `tvmkb ask --`. It is made here, and never run."""

import re
import shlex
import warnings
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Any

from matcher.diffs import make_diff
from matcher.releases import parse_release
from runner.editing.results import BadRewrite, NotPortable
from runner.fixes.applying import rewrite
from runner.upgrade.engine import port
from tvmkb_client.failures import Failure
from tvmkb_client.own_code import FailingLine
from tvmkb_client.sources import SourceFile

_LARGEST_FILE = 200_000


def suggestion(line: FailingLine, answer: dict[str, Any], log: str) -> str:
    """A rename on the failing line, or else the known case's fix; empty if there is neither."""
    release = parse_release(answer["tvm_version"])
    with suppress(Failure, NotPortable, BadRewrite), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        source = SourceFile.read(line.path).text.replace("\r\n", "\n")
        if release and len(source) <= _LARGEST_FILE:
            renamed = _ported(line, source, release.short, answer["error"]["message"])
            return renamed or _fixed(line, source, answer, log)
    return ""


def _ported(line: FailingLine, source: str, release: str, message: str) -> str:
    """The ported line, if porting replaces a word in it that the error complains of."""
    old, new = source.splitlines(True), port(source, release).source.splitlines(True)
    changes = [
        each[1:] for each in SequenceMatcher(None, old, new).get_opcodes() if each[0] != "equal"
    ]
    for start, stop, new_start, new_stop in changes:
        gone = _words(old[start:stop]) - _words(new[new_start:new_stop])
        if start < line.number <= stop and gone & _words([message]):
            edited = "".join(old[:start] + new[new_start:new_stop] + old[stop:])
            more = sum(max(change[1] - change[0], 1) for change in changes) - (stop - start)
            others = f" and {more} more line{'s' * (more > 1)}" if more else ""
            command = shlex.join(["tvmkb", "port", str(line.path), "--to", release])
            return f"{_shown(line, source, edited)}`{command}` fixes this{others}."
    return ""


def _words(lines: list[str]) -> set[str]:
    return set(re.findall(r"\w+", " ".join(lines)))


def _fixed(line: FailingLine, source: str, answer: dict[str, Any], log: str) -> str:
    fixes = answer["matches"][0]["case"]["fixes"] if answer["verdict"] == "known" else []
    for fix in (each for each in fixes if each["rewrite"] and each["applies"] is not False):
        # A rewrite finds the failing line under the name that a script has in the sandbox.
        error = log.replace(str(line.path.absolute()), "/sandbox/snippet.py")
        name, params = fix["rewrite"]["name"], fix["rewrite"]["params"]
        if edit := rewrite(source, name, params, error, answer["tvm_version"]):
            command = shlex.join(["tvmkb", "run", str(line.path), "--apply"])
            return (
                f"{_shown(line, source, edit.source)}`{command}` sends the file to the site, "
                "tries this in the sandbox, and writes it if the script passes."
            )
    return ""


def _shown(line: FailingLine, before: str, after: str) -> str:
    return f"In your file (not run):\n\n{make_diff(before, after, line.path.as_posix())}\n"

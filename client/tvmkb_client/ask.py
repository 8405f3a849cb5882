"""`tvmkb ask`: send a log to a site and print its answer.

What only some uses need is imported late, since imports take most of the time.
"""

import argparse
import json
import shutil
import sys
from collections.abc import Generator, Iterable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from matcher.logs.types import MAX_LOG_BYTES
from matcher.text import markdown
from tvmkb_client.address import add_site_option
from tvmkb_client.failures import BAD_INPUT, FOUND, NOT_FOUND, Failure, reading_replies_of
from tvmkb_client.junit_reading import FailedTest, is_report, read_failures
from tvmkb_client.printing import describe_assistant
from tvmkb_client.terminal import say

if TYPE_CHECKING:
    from tvmkb_client.site import Site


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "tvmkb ask",
        description="Print the answer for a log, or for each error in a JUnit XML file. "
        "`tvmkb ask -- python build.py` runs the command, and answers if it fails.",
        epilog="Exit code: 0 a known message, 1 no known case, 2 bad input, 3 no answer from the "
        "site; after --, the command's own. A private site's token goes in TVMKB_TOKEN.",
    )
    parser.add_argument("file", nargs="?", default="-", help="default: standard input")
    add_site_option(parser)
    parser.add_argument("--tvm-version", default="", help="if the log does not say")
    parser.add_argument("--assist", action="store_true", help="also ask the site's model")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--full", action="store_true", help="every fix, diff, report and warning")
    form.add_argument("--json", action="store_true", help="print the API's answer")
    form.add_argument("--markdown", action="store_true", help="for a CI summary or a forum")
    return parser


def main(arguments: list[str]) -> int:
    cut = arguments.index("--") if "--" in arguments else len(arguments)
    command = arguments[cut + 1 :]
    if len(command) == 1 and _is_plain_file(command[0]):  # As in `ask -- -odd-name.log`.
        cut, command = len(arguments), []
    options = parser().parse_args(arguments[:cut])
    try:
        if command:
            return _ask_about_command(command, options)
        site = _site(options)
        with closing(_read(options.file)) as rest, reading_replies_of(site.url):
            if is_report(log := next(rest, b"")):
                if options.assist:
                    raise Failure(BAD_INPUT, "--assist takes one log, not a JUnit report.")
                return _ask_about_tests(read_failures(log, rest), site, options)
            if len(log) > MAX_LOG_BYTES:
                advice = "Send its end: tail -c 5M | tvmkb ask"
                raise Failure(BAD_INPUT, f"the log is over 5 MB. {advice}")
            answer = _answer(site, log, options.tvm_version, options, sys.stdout)
            return FOUND if _is_known(answer) else NOT_FOUND
    except Failure as failure:
        return failure.report()


def _is_plain_file(name: str) -> bool:
    return Path(name).is_file() and not shutil.which(name)


def _ask_about_command(command: list[str], options: argparse.Namespace) -> int:
    """Run the command, and answer if it fails.

    The answer goes to standard output only if a program is to read it.
    """
    from tvmkb_client import own_code, wrapping

    is_for_a_program = options.json or options.markdown
    ended = wrapping.run(command, sys.stderr if is_for_a_program else sys.stdout)
    if ended.code in (0, wrapping.INTERRUPTED):
        return ended.code
    from tvmkb_client.installation import versions_for

    tvm, neighbours = versions_for(command)
    line = own_code.failing_line(printed := ended.log.decode(errors="replace"))
    seen = "".join(f"\n    {name}: {kind}" for name, kind in ended.seen.items())
    for evidence in filter(None, [ended.hidden, line and f"{line}{seen}"]):
        say(f"\n{evidence}", sys.stderr)
    print(file=sys.stderr)
    try:
        site = _site(options)
        with reading_replies_of(site.url):
            # Without a traceback, the versions would be read as part of the message.
            stated = neighbours if line or "Traceback" in printed else []
            log = "".join(f"{each}\n" for each in [*stated, ""]).encode() + ended.log
            stream = sys.stdout if is_for_a_program else sys.stderr
            answer = _answer(site, log, options.tvm_version or tvm, options, stream)
            if line and not is_for_a_program:
                from tvmkb_client.own_fixes import suggestion

                if diff := suggestion(line, answer, printed):
                    say(f"\n{diff}", sys.stderr)
    except Failure as failure:
        failure.report()
    return ended.code


def _ask_about_tests(
    failures: Iterable[FailedTest], site: "Site", options: argparse.Namespace
) -> int:
    from tvmkb_client import junit

    groups = junit.answered(
        junit.grouped(failures), lambda log: site.match(log, options.tvm_version, _form(options))
    )
    if options.json:
        print(json.dumps({"groups": [vars(group) for group in groups]}, indent=2))
    else:
        say(junit.as_markdown(groups) if options.markdown else junit.as_text(groups))
    return FOUND if all(_is_known(group.answer) for group in groups) else NOT_FOUND


def _site(options: argparse.Namespace) -> "Site":
    from tvmkb_client.site import Site

    return Site(options.site)


def _form(options: argparse.Namespace) -> str:
    if options.json:
        return ""
    return "markdown" if options.markdown else "text" if options.full else "short"


def _answer(
    site: "Site", log: bytes, version: str, options: argparse.Namespace, stream: TextIO
) -> Any:
    answer = site.match(log, version, _form(options))
    if not options.json:
        say(answer["rendered"], stream)
    try:
        if options.assist:
            from tvmkb_client.run import ask_assistant

            answer["assistant"] = ask_assistant(site, log, version)["assistant"]
    finally:  # Print the ordinary answer, even if the assistant fails.
        if options.json:
            print(json.dumps(answer, indent=2), file=stream)
    if options.assist and not options.json:
        said = describe_assistant(answer["assistant"])
        say(markdown.block(said) if options.markdown else said, stream)
    return answer


def _is_known(answer: dict[str, Any] | None) -> bool:
    return answer is not None and answer["verdict"] in ("known", "several")


def _read(name: str) -> Generator[bytes, None, None]:
    """Read in pieces. The first piece holds the whole log, unless the log is too long."""
    if name == "-" and sys.stdin.isatty():
        print("Paste the log, then press Ctrl-D.", file=sys.stderr)
    try:
        with sys.stdin.buffer if name == "-" else Path(name).open("rb") as file:
            yield file.read(MAX_LOG_BYTES + 1)
            yield from iter(lambda: file.read(1 << 20), b"")
    except OSError as error:
        raise Failure(BAD_INPUT, f"cannot read {name}: {error.strerror}") from None

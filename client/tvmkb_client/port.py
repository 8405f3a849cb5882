"""`tvmkb port`: bring files up to a later release of TVM. It needs no site, and runs nothing."""

import argparse
import json
import os
import re
import sys
import warnings
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from matcher.diffs import make_diff
from runner.editing.results import NotPortable, Ported
from runner.upgrade.engine import port, release_to_port_to
from tvmkb_client.address import add_site_option, site_url
from tvmkb_client.failures import BAD_INPUT, Failure
from tvmkb_client.sources import SourceFile
from tvmkb_client.terminal import say

_VENDORED = re.compile(r"(?i)(3rd|third)[-_]?party|_?vendor(ed)?|_deps")
# A clone of TVM, and TVM's Python package.
_MARKS_OF_A_COPY = ("python/tvm/__init__.py", "te/tensor.py")


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "tvmkb port",
        description="Give TVM's old names their new ones, in place, and list what is left to do.",
        epilog="Exit code: 0 done; 1 with --check, a file would change; "
        "2 a file cannot be read or written.",
    )
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="files or folders")
    parser.add_argument("--to", required=True, metavar="RELEASE", help="such as 0.27")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--diff", action="store_true", help="only print the changes")
    mode.add_argument("--check", action="store_true", help="only say whether there are any")
    add_site_option(parser)
    parser.add_argument("--json", action="store_true", help="print what was found, as JSON")
    return parser


def main(arguments: list[str]) -> int:
    options = parser().parse_args(arguments)
    try:
        release_to_port_to(options.to)
    except NotPortable as problem:
        return Failure(BAD_INPUT, str(problem)).report()
    paths = list({path.resolve(): path for path in _files(options.paths)}.values())
    results = [_finish(path, found, options) for path, found in _port_all(paths, options.to)]
    changed = sum(bool(result["diff"]) for result in results)
    if options.json:
        print(json.dumps({"files": results}, indent=2))
    else:
        left = sum(len(result["left"]) for result in results)
        verb = "would change" if options.diff or options.check else "changed"
        say(f"Files {verb}: {changed} of {len(results)}. Left to do by hand: {left}.", sys.stderr)
    if any(result["problem"] for result in results):
        return BAD_INPUT
    return int(options.check and changed > 0)


def _files(paths: list[Path]) -> Iterator[Path]:
    """The named files, and the Python files in the named folders, without symbolic links."""
    for path in paths:
        if not path.is_dir():
            yield path
        for folder, inner, names in os.walk(path):
            here = Path(folder)
            inner[:] = [name for name in sorted(inner) if not _is_foreign(here / name)]
            files = (here / name for name in sorted(names) if name.endswith(".py"))
            yield from (f for f in files if not f.name.startswith(".") and not f.is_symlink())


def _is_foreign(folder: Path) -> bool:
    if folder.name.startswith(".") or folder.name == "site-packages":
        return True
    with suppress(OSError):
        is_copy = any((folder / mark).exists() for mark in _MARKS_OF_A_COPY)
        is_submodule = (folder / ".git").is_file()
        if is_copy or is_submodule or _VENDORED.fullmatch(folder.name):
            say(f"Skipped {folder}, which holds another project. Name it to port it.", sys.stderr)
            return True
        return any((folder / mark).exists() for mark in ("pyvenv.cfg", "conda-meta"))
    return False


_Found = tuple[SourceFile, Ported] | str | None
"""A file with its port, or what is wrong with it. None if it does not mention TVM."""


def _port_all(paths: list[Path], to: str) -> Iterator[tuple[Path, _Found]]:
    work = partial(_port, to=to)
    if len(paths) < 2:
        yield from zip(paths, map(work, paths), strict=True)
        return
    with ProcessPoolExecutor(min(len(paths), os.cpu_count() or 1, 16)) as pool:
        yield from zip(paths, pool.map(work, paths), strict=True)


def _port(path: Path, to: str) -> _Found:
    with suppress(OSError):  # A UTF-16 file passes, so that it is reported later.
        if not re.search(rb"\b(tvm|topi)\b|\0", path.read_bytes()):
            return None
    try:
        if path.suffix == ".ipynb":
            raise NotPortable("Export the notebook as a script first.")
        file = SourceFile.read(path)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return file, port(file.text, to)
    except NotPortable as error:
        return f"{path} is left as it is. {error}"
    except Failure as failure:
        return str(failure)


def _finish(path: Path, found: _Found, options: argparse.Namespace) -> dict[str, Any]:
    """Write one file, and report on it."""
    result = {"path": str(path), "diff": "", "changes": [], "left": [], "problem": ""}
    if found is None:
        return result
    try:
        if isinstance(found, str):
            raise Failure(BAD_INPUT, found)
        file, ported = found
        if ported.source != file.text and not (options.diff or options.check):
            file.write(ported.source)
    except Failure as failure:
        failure.report()
        return result | {"problem": str(failure)}
    diff = make_diff(file.text, ported.source, _name_in_diff(path))
    if not options.json:
        _print(file, ported, diff, options)
    return result | {"diff": diff, "changes": ported.changes, "left": [*map(asdict, ported.left)]}


def _name_in_diff(path: Path) -> str:
    """The file's name for a diff. `git apply` takes only a plain path below this folder."""
    whole, here = path.resolve(), Path.cwd()
    return whole.relative_to(here if whole.is_relative_to(here) else whole.anchor).as_posix()


def _print(file: SourceFile, ported: Ported, diff: str, options: argparse.Namespace) -> None:
    """Print a file's changes. With --diff, standard output is kept for the patch."""
    stream = sys.stderr if options.diff else sys.stdout
    if options.diff and diff and sys.stdout.isatty():
        say(diff.removesuffix("\n"))
    elif options.diff and diff:
        # Latin-1 has a character for each byte, so `patch` gets the bytes of the file and its name.
        name = os.fsencode(_name_in_diff(file.path))
        parts = (file.data, ported.source.encode(file.encoding), name)
        sys.stdout.buffer.write(make_diff(*(p.decode("latin-1") for p in parts)).encode("latin-1"))
        sys.stdout.buffer.flush()
    elif diff:
        say("\n  ".join([f"{file.path}:", *ported.changes]))
    for left in ported.left:
        case = f" See {site_url(options.site)}/cases/{left.case}/" if left.case else ""
        say(f"{file.path}:{left.line}: `{left.name}` is left. {left.reason}{case}", stream)

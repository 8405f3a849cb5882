import os
import subprocess
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from kb.origins.contradictions import contradictions
from kb.origins.indexing import index_clone, index_installed
from matcher.casefiles.reading import read_cases
from matcher.releases import parse_release
from matcher.source.checkouts import OFFICIAL, Checkout
from matcher.source.installed import Installed, read_installed
from matcher.source.interface import interface
from matcher.source.messages.bundling import bundle
from matcher.source.messages.index import BUNDLED as INDEX
from matcher.source.messages.words import BUNDLED as WORDS
from matcher.source.names.table import BUNDLED as TABLE
from matcher.source.names.table import Table
from matcher.source.names.tabulating import tabulate
from matcher.source.repository import Repository, RepositoryError, website_of
from matcher.text.files import FileError
from runner.runtimes.store import Store
from runner.sandbox.runtime import Runtime

_LIST_FUNCTIONS = "import tvm, tvm_ffi; print(*tvm_ffi.registry.list_global_func_names())"


class Command(BaseCommand):
    help = "Index the messages in TVM's source, or check cases against them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        index = actions.add_parser("index", help="index a clone's releases, or the runtimes")
        source = index.add_mutually_exclusive_group()
        source.add_argument(
            "path", nargs="?", type=Path, help="a TVM clone; without it, TVMKB_TVM_REPOSITORY"
        )
        source.add_argument("--runtimes", action="store_true", help="index the installed runtimes")
        index.add_argument("--website", help="where links lead; by default, the clone's origin")
        check = actions.add_parser("check", help="list cases whose releases the source contradicts")
        check.add_argument("cases", nargs="?", type=Path, help="case folders; by default, bundled")
        table = actions.add_parser("table", help="make the bundled table of names again")
        table.add_argument("path", type=Path, help="a clone of TVM with its tags")
        table.add_argument("--output", type=Path, default=TABLE, help="default: in the package")
        actions.add_parser("interface", help="record the installed runtimes' Python interfaces")
        again = actions.add_parser("bundle", help="make the bundled index of messages again")
        again.add_argument("path", type=Path, help="a clone of TVM with its tags")
        again.add_argument("ffi", type=Path, help="a clone of tvm-ffi")
        again.add_argument("--output", type=Path, default=INDEX.parent, help="default: the package")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            match options["action"]:
                case "index":
                    self._index(options)
                case "check":
                    self._check(options["cases"] or settings.BUNDLED_CASES)
                case "table":
                    self._table(Repository(options["path"]), options["output"])
                case "interface":
                    self._interfaces()
                case "bundle":
                    clones = Repository(options["path"]), Repository(options["ffi"])
                    self._bundle(*clones, options["output"])
        except (RepositoryError, FileError, OSError) as error:
            raise CommandError(error) from None

    def _index(self, options: dict[str, Any]) -> None:
        console = Console(stderr=True, quiet=not options["verbosity"])
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(*columns, console=console) as progress:
            if not options["runtimes"]:
                counts = _index_clone(options["path"], options["website"], progress)
            elif packages := _packages():
                counts = index_installed(packages, progress)
            else:
                raise CommandError("No runtime is installed. Run: tvmkb runtime add --defaults")
        self._report(counts)

    def _table(self, tvm: Repository, output: Path) -> None:
        output.write_bytes(packed := tabulate(tvm, _packages(), _global_functions))
        releases = Table(packed).releases
        self.stdout.write(f"Wrote the names of {releases[0]} to {releases[-1]} to {output}.")

    def _interfaces(self) -> None:
        for runtime in Store(settings.RUNTIMES_DIR).installed():
            release = ".".join(runtime.tvm_version.split(".")[:2])
            self.stdout.write(f"Wrote {interface.save(release, _run(runtime, interface.PROBE))}.")

    def _bundle(self, tvm: Repository, ffi: Repository, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        files = folder / INDEX.name, folder / WORDS.name
        for file, packed in zip(files, bundle(tvm, ffi, _packages()), strict=True):
            self.stdout.write(f"Wrote {file.write_bytes(packed):,} bytes to {file}.")

    def _check(self, root: Path) -> None:
        found = {case.slug: list(contradictions(case.content)) for case in read_cases(root)}
        for slug, sentences in found.items():
            for sentence in sentences:
                self.stdout.write(f"{slug}: {sentence}")
        if count := sum(map(bool, found.values())):
            raise CommandError(f"The source contradicts {count} of {len(found)} cases.")
        self.stdout.write(f"The source contradicts none of {len(found)} cases.")

    def _report(self, counts: Counter[str]) -> None:
        if "messages" in counts:
            self.stdout.write(
                f"Indexed {counts['releases']} releases: {counts['messages']:,} messages. "
                f"Parsed {counts['parsed']:,} new files."
            )
        else:
            self.stdout.write(f"The index of {counts['releases']} releases is up to date.")
        if counts["absent"]:
            self.stderr.write(f"The clone lacks {counts['absent']:,} files, which were left out.")
        if counts["without history"]:
            self.stderr.write(
                f"The clone lacks the history of {counts['without history']} releases, "
                "so their messages have no leads."
            )


def _packages() -> list[Installed]:
    runtimes = Store(settings.RUNTIMES_DIR).installed()
    packages = (read_installed(Path(each.package), each.tvm_version) for each in runtimes)
    return list(filter(None, packages))


def _global_functions(release: Checkout) -> list[str]:
    """The global functions that an installed release has once it is imported."""
    runtimes = Store(settings.RUNTIMES_DIR).installed()
    runtime = next(each for each in runtimes if parse_release(each.tvm_version) == release.release)
    return _run(runtime, "-c", _LIST_FUNCTIONS).decode().split()


def _run(runtime: Runtime, *arguments: str | Path) -> bytes:
    """Run one of our own programs with a runtime's Python, and return its output."""
    python = runtime.interpreter or runtime.folder / "bin/python"
    environment = os.environ | {"TOPHUB_LOCATION": "NONE"}
    return subprocess.check_output([python, "-I", "-B", *arguments], env=environment)


def _index_clone(path: Path | None, website: str | None, progress: Progress) -> Counter[str]:
    if website and not website.startswith(("https://", "http://")):
        raise CommandError("--website must start with https:// or http://.")
    if path is None:
        task = progress.add_task("Fetching the repository", total=None)
        repository = Repository.mirror(settings.TVM_REPOSITORY, settings.TVM_CLONE_DIR)
        progress.update(task, total=1, completed=1)
        default = website_of(settings.TVM_REPOSITORY) or OFFICIAL
    else:
        repository = Repository(path)
        default = repository.website()
    return index_clone(repository, (website or default).rstrip("/"), progress)

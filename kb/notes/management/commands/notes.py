from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError

from matcher.notes.checking import faults
from matcher.notes.coverage import changed, raising
from matcher.notes.library import Library
from matcher.notes.reading import NoteError, Notes
from matcher.releases import series_of
from matcher.source.messages.index import bundled_index


class Command(BaseCommand):
    help = "Check the notes against TVM's source, or list those that a release needs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        check = actions.add_parser("check", help="list wrong places, names, flags and releases")
        todo = actions.add_parser("todo", help="list places without a note, or changed since")
        todo.add_argument("--release", help="such as 0.19; by default, the newest")
        todo.add_argument("--own", action="store_true", help="also those with only a file's note")
        for action in (check, todo):
            action.add_argument("folder", nargs="?", type=Path, help="default: the bundled notes")

    def handle(self, *args: Any, **options: Any) -> None:
        folder = options["folder"] or settings.BUNDLED_NOTES
        library = Library(Notes(folder), bundled_index())
        if not library.notes.paths:
            raise CommandError(f"{folder} holds no notes.")
        if options["action"] == "check":
            self._check(library, folder / "other-names.txt")
            return
        try:
            self._todo(library, options["release"], options["own"])
        except NoteError as error:
            raise CommandError(error) from None

    def _check(self, library: Library, others: Path) -> None:
        lines = others.read_text("utf-8").splitlines() if others.exists() else []
        found = list(faults(library, {line.strip() for line in lines}))
        for fault in found:
            self.stdout.write(fault)
        if found:
            raise CommandError(f"Faults in the notes: {len(found):,}.")
        self.stdout.write(f"No faults in {len(list(library.notes)):,} notes.")

    def _todo(self, library: Library, version: str | None, own: bool) -> None:
        known = list(library.index.releases)
        version = version or known[-1]
        releases = {name for name in known if series_of(name) == series_of(version)}
        if not releases:
            raise CommandError(f"The index has {known[0]} to {known[-1]}, and not {version}.")
        functions = list(raising(library, releases))
        shared = [each for each in functions if not library.function_note(each.address)]
        lacking = [each for each in shared if not library.file_note(each.address)]
        for function in shared if own else lacking:
            self.stdout.write(f"no note: {function.path} {function.name}")
        stale = list(changed(library, releases))
        for note, messages in stale:
            self.stdout.write(f"changed: {note.path} {note.function}: {' | '.join(messages)}")
        self.stdout.write(
            f"Of {len(functions):,} functions that raise errors in {version}, "
            f"{len(functions) - len(shared):,} have their own note, "
            f"{len(shared) - len(lacking):,} share their file's, and {len(lacking):,} have none. "
            f"Notes whose function has new messages: {len(stale):,}."
        )

from typing import Any

import pglock
from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from kb.search import indexing
from kb.search.embedder import Model, current_model
from matcher.ranking.embedding import ModelUnavailable, fetch_model


class Command(BaseCommand):
    help = "Bring the search index up to date with the published cases and the configured model."
    requires_system_checks = []  # They import every page, which slows `tvmkb up`.

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--fetch", action="store_true", help="download the model first, if it is not here"
        )

    def handle(self, *args: Any, fetch: bool, **options: Any) -> None:
        if changed := indexing.sync_entries():
            self.stdout.write(f"Indexed the wording of {changed} cases.")
        try:
            if fetch:
                fetch_model(settings.MODEL, settings.MODELS_DIR)
            if model := current_model():
                self._embed_alone(model)
            else:
                self.stderr.write(
                    f"The model {settings.MODEL} is not available, so matching is by wording "
                    "alone. `tvmkb reindex --fetch` downloads it."
                )
        except ModelUnavailable as error:
            raise CommandError(str(error)) from error

    def _embed_alone(self, model: Model) -> None:
        """Embed under a lock, so that two machines do not both build the same index."""
        with pglock.advisory("reindex", timeout=0) as is_alone:
            if is_alone:
                self._embed(model)
            else:
                self.stdout.write("Another process is already re-indexing.")

    def _embed(self, model: Model) -> None:
        space = indexing.space_for(model)
        if total := indexing.lacking_vectors(space).count():
            console = Console(file=self.stdout._out)
            columns = *Progress.get_default_columns(), MofNCompleteColumn()
            with Progress(*columns, console=console, disable=not console.is_terminal) as progress:
                task, done = progress.add_task("Embedding cases", total=total), 0
                for count in indexing.embed_missing(space, model):
                    progress.advance(task, count)
                    before, done = done, done + count
                    if not console.is_terminal and 10 * done // total > 10 * before // total:
                        self.stdout.write(f"Embedded {done} of {total} cases.")
        indexing.activate(space)

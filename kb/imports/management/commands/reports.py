import time
from collections import Counter
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser

from kb.counts import describe_counts
from kb.imports.fetching import fetcher
from kb.imports.models import Tracker
from kb.imports.sync.passes import NO_TOKEN, sync, tracker_at
from kb.imports.sync.progress import describe_progress, duration
from kb.imports.sync.sources import source_at
from kb.imports.threads import ImportProblem, RateLimited

_SECONDS_BETWEEN_LINES = 5


class Command(BaseCommand):
    help = "Bring the reports up to date from GitHub and Discourse. It resumes where it stopped."
    _next_line = 0.0

    def add_arguments(self, parser: CommandParser) -> None:
        action = parser.add_subparsers(dest="action", required=True).add_parser("sync")
        action.add_argument(
            "addresses",
            nargs="*",
            help="repositories, issue lists, forums or categories; default: TVMKB_REPORT_SOURCES",
        )
        action.add_argument("--wait", action="store_true", help="sleep through rate limits")

    def handle(self, *args: Any, **options: Any) -> None:
        addresses = options["addresses"] or settings.REPORT_SOURCES
        if not addresses:
            raise CommandError("Name a repository or a forum, or set TVMKB_REPORT_SOURCES.")
        finished = [self._sync(address, options["wait"]) for address in addresses]
        if not all(finished):
            raise CommandError("The sync is not complete. What it read is kept; run it again.")

    def _sync(self, address: str, wait: bool) -> bool:
        counts: Counter[str] = Counter()
        finished = False
        try:
            tracker = tracker_at(address)
            if source_at(address).lacks_token:
                self.stderr.write(f"{address}: {NO_TOKEN}")
            finished = self._read(tracker, counts, wait)
        except ImportProblem as problem:
            self.stderr.write(f"{address}: {problem}")
        if finished or counts:
            self.stdout.write(f"{address}: {describe_counts(counts) or 'nothing new'}.")
        return finished

    def _read(self, tracker: Tracker, counts: Counter[str], wait: bool) -> bool:
        self._next_line = time.monotonic() + _SECONDS_BETWEEN_LINES
        while True:
            try:
                with fetcher() as fetch:
                    return sync(tracker, fetch, counts, after_each=self._show_progress)
            except RateLimited as limit:
                tracker.refresh_from_db()
                pause = f"The service asks for a pause of {duration(limit.seconds)}."
                advice = "Waiting." if wait else "Add --wait to sleep through such pauses."
                self.stderr.write(
                    f"{tracker}: {pause} {advice} {describe_progress(tracker)}".rstrip()
                )
                if not wait:
                    return False
                time.sleep(limit.seconds)

    def _show_progress(self, tracker: Tracker) -> None:
        if tracker.listed and time.monotonic() > self._next_line:
            self._next_line = time.monotonic() + _SECONDS_BETWEEN_LINES
            self.stderr.write(f"{tracker}: {describe_progress(tracker)}", style_func=str)

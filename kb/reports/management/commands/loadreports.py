from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError

from kb.counts import describe_counts
from kb.reports.storing import load_bundled
from matcher.reports import read_records
from matcher.text.files import FileError


class Command(BaseCommand):
    help = "Load or refresh the bundled reports. A team's own are kept."

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            results = load_bundled(read_records(settings.BUNDLED_REPORTS))
        except FileError as error:
            raise CommandError(error) from error
        self.stdout.write(f"Bundled reports: {describe_counts(results)}.")

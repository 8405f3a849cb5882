from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError

from kb.cases.bundled import load_bundled
from kb.counts import describe_counts
from matcher.casefiles.reading import read_cases
from matcher.text.files import FileError


class Command(BaseCommand):
    help = "Load or refresh the bundled cases. A team's edits are kept."

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            results = load_bundled(read_cases(settings.BUNDLED_CASES))
        except FileError as error:
            raise CommandError(error) from error
        self.stdout.write(f"Bundled cases: {describe_counts(results)}.")

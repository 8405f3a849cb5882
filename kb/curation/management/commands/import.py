from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from kb.counts import describe_counts
from kb.curation.folders import REPORTS_FILE, import_folders
from kb.reports.storing import store
from matcher.casefiles.reading import read_cases
from matcher.ranking.breadth import measure
from matcher.reports import read_records
from matcher.text.files import FileError


class Command(BaseCommand):
    help = "Read case folders, and the reports.jsonl beside them. If one is bad, none is imported."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("directory", type=Path, help="a case's folder, or a folder of them")

    def handle(self, *args: Any, **options: Any) -> None:
        root: Path = options["directory"]
        try:
            reports = read_records(root / REPORTS_FILE) if (root / REPORTS_FILE).exists() else []
            folders = read_cases(root)
            results = import_folders(folders, root)
        except FileError as error:
            raise CommandError(f"{error}\nNothing was imported.") from error
        except OSError as error:
            raise CommandError(f"Cannot read {root}: {error.strerror}") from error
        if not results and not reports:
            raise CommandError(f"{root} holds no case folder.")
        for folder in folders:
            for problem in measure(folder.content).problems:
                self.stderr.write(f"{folder.slug} needs a curator's review. {problem}")
        for what, counts in (("Cases", results), ("Reports", store(reports))):
            if counts:
                self.stdout.write(f"{what}: {describe_counts(counts)}.")

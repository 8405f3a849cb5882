import sys
import time
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.urls import reverse
from django.utils import timezone

from kb.imports import jobs, leads, tasks
from kb.imports.fetching import fetcher
from kb.imports.models import Import, Item, Lead
from kb.imports.threads import ImportProblem
from matcher.logs.types import MAX_LOG_BYTES


class Command(BaseCommand):
    help = "Draft cases from forum threads, GitHub issues and mail."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("sources", nargs="+", metavar="SOURCE", help="an address, a file, or - for stdin")
        add("--limit", type=int, default=jobs.DEFAULT_LIMIT, help="most threads from each")
        add("--title", default="", help="a saved thread's title")
        add("--link", default="", help="a saved thread's address, to credit it")
        add("--queue", action="store_true", help="leave the work to a worker")
        add("--draft-known", action="store_true", help="draft errors that a case holds, too")

    def handle(self, *args: Any, **options: Any) -> None:
        if not 1 <= options["limit"] <= jobs.MOST_THREADS:
            raise CommandError(f"--limit must be from 1 to {jobs.MOST_THREADS}.")
        if (options["title"] or options["link"]) and len(options["sources"]) > 1:
            raise CommandError("--title and --link describe one thread; give one source.")
        if options["queue"] and options["draft_known"]:
            raise CommandError("--draft-known cannot be left to a worker.")
        failed = [source for source in options["sources"] if not self._import(source, options)]
        if failed:
            raise CommandError(f"Not wholly imported: {', '.join(failed)}")

    def _import(self, source: str, options: dict[str, Any]) -> bool:
        try:
            job = _start(source, options)
        except (ImportProblem, OSError) as problem:
            self.stderr.write(f"{source}: {getattr(problem, 'strerror', problem)}")
            return False
        if options["queue"]:
            tasks.enqueue(job)
        else:
            try:
                self._work(job, options["draft_known"])
            except KeyboardInterrupt:
                tasks.stop(job)
                raise CommandError("Stopped. The same command carries on from here.") from None
        if job.note:
            self.stdout.write(job.note)
        self.stdout.write(f"See {settings.SITE_URL}{job.get_absolute_url()}")
        return job.state != Import.State.FAILED and not job.progress()["failed"]

    def _work(self, job: Import, draft_known: bool) -> None:
        with fetcher() as fetch:
            while job.is_active:
                if (wait := (job.due - timezone.now()).total_seconds()) > 0:
                    self.stdout.write(f"Waiting {wait:.0f} s for the service's rate limit.")
                    time.sleep(wait)
                if item := jobs.step(job, fetch):
                    self._report(job, item, draft_known)

    def _report(self, job: Import, item: Item, draft_known: bool) -> None:
        count = "{finished}/{total}".format(**job.progress())
        outcome = item.problem or item.get_state_display()
        self.stdout.write(f"[{count}] {item.title or item.address}: {outcome}")
        for lead in item.leads.all():
            if draft_known and lead.message and not lead.draft_id:
                leads.make_draft(lead, None)
            self.stdout.write(f"  {lead.message[:100] or 'No error found.'}")
            self._report_lead(lead)

    def _report_lead(self, lead: Lead) -> None:
        for case in lead.offered.all():
            revision = case.current_revision()
            cited = revision and leads.cites(revision.data, lead)
            self.stdout.write(f"    {'cited by' if cited else 'offered as a source for'} {case}")
        if lead.draft and (revision := lead.draft.current_revision()):
            self.stdout.write(f"    draft {settings.SITE_URL}{reverse('edit', args=[revision.pk])}")


def _start(source: str, options: dict[str, Any]) -> Import:
    if "://" in source:
        return jobs.start_address(source, None, options["limit"])
    if source == "-":
        data = sys.stdin.buffer.read(MAX_LOG_BYTES + 1)
    else:
        with Path(source).open("rb") as file:
            data = file.read(MAX_LOG_BYTES + 1)
    return jobs.start_saved(data, None, options["title"], options["link"], options["limit"])

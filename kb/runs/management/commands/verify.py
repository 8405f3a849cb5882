import os
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from kb.cases.models import Case
from kb.runs.verifying import record, verify_now
from matcher.casefiles.reading import CASE_FILE, PROOF_FILE, read_cases
from matcher.casefiles.schema import CaseContent
from matcher.casefiles.writing import write_proofs
from matcher.text.files import FileError
from runner.reproduce.verify import Verified, keep_unchanged
from runner.runtimes.selftest import explain
from runner.runtimes.store import RuntimeProblem
from runner.sandbox.process import SandboxError


class Command(BaseCommand):
    help = "Run the cases' reproductions and patches in the sandbox, and record the evidence."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slugs", nargs="*", help="the site's cases to verify; by default all")
        parser.add_argument(
            "--folder",
            nargs="+",
            type=Path,
            metavar="PATH",
            help=f"verify case folders instead, and write their {PROOF_FILE}",
        )
        parser.add_argument(
            "--check", action="store_true", help="record nothing; fail if the evidence has drifted"
        )
        processors = min(4, len(os.sched_getaffinity(0)))
        parser.add_argument("--jobs", type=int, default=processors, help="cases to run at once")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["folder"] and options["slugs"]:
            raise CommandError("Give slugs or --folder, not both.")
        self.only_check, self.jobs = options["check"], max(1, options["jobs"])
        try:
            if options["folder"]:
                held = list(self.verify_folders(options["folder"]))
            else:
                held = list(self.verify_site(options["slugs"]))
        except (FileError, RuntimeProblem, OSError) as error:
            raise CommandError(error) from error
        except SandboxError as error:
            raise CommandError(explain(error)) from error
        summary = f"{sum(held)} of {len(held)} cases with a reproduction or evidence hold."
        if not all(held):
            raise CommandError(summary)
        self.stdout.write(summary)

    def verify_folders(self, roots: Sequence[Path]) -> Iterator[bool]:
        found = [
            (root if (root / CASE_FILE).exists() else root / case.slug, case)
            for root in roots
            for case in read_cases(root)
        ]
        if not found:
            raise CommandError("There is no case folder there.")
        found = [(path, case) for path, case in found if case.content.reproduction or case.proofs]
        results = self.verify_all([case.content for _, case in found])
        for (path, case), verified in zip(found, results, strict=True):
            proofs = keep_unchanged(case.proofs, verified.proofs)
            drifted = sorted({proof.fix for proof in set(proofs) ^ set(case.proofs)})
            if drifted and not self.only_check:
                write_proofs(proofs, path)
            yield self.report(case.slug, verified, drifted)

    def verify_site(self, slugs: Sequence[str]) -> Iterator[bool]:
        cases = [self.named(slug) for slug in slugs] or list(Case.objects.published())
        cases = [case for case in cases if case.content.reproduction]
        results = self.verify_all([case.content for case in cases])
        for case, verified in zip(cases, results, strict=True):
            recorded = [verification.as_proof() for verification in case.proofs().values()]
            changed = set(keep_unchanged(recorded, verified.proofs)) ^ set(recorded)
            if not self.only_check:
                record(case, case.content, verified)
            yield self.report(case.slug, verified, sorted({proof.fix for proof in changed}))

    def named(self, slug: str) -> Case:
        if case := Case.objects.visible().named(slug).first():
            return case
        raise CommandError(f"There is no published case named {slug}.")

    def verify_all(self, contents: Sequence[CaseContent]) -> Iterator[Verified]:
        with ThreadPoolExecutor(self.jobs) as threads:
            yield from threads.map(verify_now, contents)

    def report(self, slug: str, verified: Verified, drifted: Sequence[str]) -> bool:
        problems = verified.problems
        if drifted and self.only_check:
            problems.append(f"The recorded evidence differs for {', '.join(drifted)}.")
        proved = ", ".join(f"{proof.fix} ({proof.depth})" for proof in verified.proofs)
        status = self.style.ERROR("FAIL") if problems else self.style.SUCCESS("ok  ")
        self.stdout.write(f"{status} {slug}: {proved or 'no fix proved'}")
        for problem in problems:
            self.stdout.write(f"       {problem}")
        self.stdout.flush()
        return not problems

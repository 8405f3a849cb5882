from argparse import ArgumentParser
from typing import Any

from django.core.management import call_command
from django.core.management.base import BaseCommand

from kb.runs.worker import queues, serving


class Command(BaseCommand):
    help = "Take runs, verifications, imports and clean-up from the queue."
    requires_system_checks = []  # They import every page, which slows `tvmkb up`.

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--concurrency", type=int, default=2, help="jobs to do at once")

    def handle(self, *args: Any, **options: Any) -> None:
        with serving():
            call_command(
                "procrastinate",
                "worker",
                f"--concurrency={max(1, options['concurrency'])}",
                f"--queues={','.join(queues())}",
                "--delete-jobs=successful",
                # Polling is the only way to find jobs after a PostgreSQL restart has ended the
                # LISTEN.
                "--fetch-job-polling-interval=1",
            )

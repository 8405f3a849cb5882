from typing import Any

from django.core.management.base import BaseCommand, CommandError

from kb.ops.doctor import check_all


class Command(BaseCommand):
    help = "Check the database, model, sandbox and runtimes, and say how to fix each."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        failed = []
        for check in check_all():
            status = self.style.SUCCESS("ok  ") if check.healthy else self.style.ERROR("FAIL")
            self.stdout.write(f"{status} {check.part:<12} {check.found}")
            self.stdout.flush()
            failed += [] if check.healthy else [check.part]
        if failed:
            raise CommandError(f"Not healthy: {', '.join(failed)}.")

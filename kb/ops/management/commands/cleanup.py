from typing import Any

from django.core.management.base import BaseCommand

from kb.ops.tasks import prune
from kb.pastes.models import Paste
from kb.pastes.tasks import forget_expired
from kb.runs.models import Run
from kb.runs.tasks import expire


class Command(BaseCommand):
    help = "Delete expired pastes, runs, sessions and old jobs now. Workers do it every hour."

    def handle(self, *args: Any, **options: Any) -> None:
        pastes = Paste.objects.count() - Paste.objects.live().count()
        runs = Run.objects.count() - Run.objects.live().count()
        for task in (forget_expired, expire, prune):
            task(timestamp=0)
        self.stdout.write(f"Deleted what had expired. Pastes: {pastes}. Runs: {runs}.")

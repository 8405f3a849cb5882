from typing import Any

import pglock
from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandParser
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

from kb.ops.extension import require_pgvector


class Command(BaseCommand):
    help = "Migrate, load the bundled cases and reports, fetch the model and index. Safe to repeat."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--no-index", action="store_true", help="leave out the model and index")

    def handle(self, *args: Any, **options: Any) -> None:
        with pglock.advisory("migrate"):  # Several machines can start at once.
            self._migrate()
        call_command("loadcases", stdout=self.stdout)
        call_command("loadreports", stdout=self.stdout)
        if not options["no_index"]:
            call_command("reindex", fetch=True, stdout=self.stdout)

    def _migrate(self) -> None:
        executor = MigrationExecutor(connection)
        if not (plan := executor.migration_plan(executor.loader.graph.leaf_nodes())):
            return
        self.stdout.write("Migrating the database...")
        require_pgvector()
        executor.recorder.ensure_schema()
        state = executor.migrate([], plan=[])
        for migration, _ in plan:
            # Django records some migrations only after they commit. A stop between the two
            # would leave tables that every later start fails to create again.
            with transaction.atomic():
                state = executor.apply_migration(state, migration)
        call_command("migrate", verbosity=0)  # For the handlers of its post_migrate signal.

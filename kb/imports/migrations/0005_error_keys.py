from typing import Any

from django.db import migrations


def compute_error_keys(apps: Any, schema_editor: Any) -> None:
    """Give each lead the key that a new import of its thread will look for."""
    from kb.imports.drafting import error_key

    leads = apps.get_model("importers", "Lead").objects
    for lead in leads.exclude(message=""):
        kind = lead.data["messages"][0]["type"]
        key = error_key(lead.message.removeprefix(f"{kind}: "))
        # If two errors of a thread now share a key, both leads stay and the first has the key.
        if not leads.filter(thread=lead.thread, error=key).exists():
            leads.filter(pk=lead.pk).update(error=key)


class Migration(migrations.Migration):
    dependencies = [("importers", "0004_progress")]

    operations = [migrations.RunPython(compute_error_keys, migrations.RunPython.noop)]

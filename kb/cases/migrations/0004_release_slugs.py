from typing import Any

from django.db import migrations


def release_slugs(apps: Any, schema_editor: Any) -> None:
    """Earlier versions kept the slug of a new case that was turned down or withdrawn."""
    cases = apps.get_model("cases", "Case").objects
    is_open = ("draft", "proposed", "sent back")
    for case in cases.filter(revision=None).exclude(revisions__state__in=is_open):
        cases.filter(pk=case.pk).update(slug=f"ended-{case.pk.hex}")


class Migration(migrations.Migration):
    dependencies = [("cases", "0003_folded_into")]

    operations = [migrations.RunPython(release_slugs, migrations.RunPython.noop)]

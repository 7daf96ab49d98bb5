from typing import Any

from django.db import migrations, models
from django.db.models import F


def close_seats_of_gold(apps: Any, _schema_editor: object) -> None:
    """Importing gold onto a half-annotated document used to leave its other seat open."""
    cases = apps.get_model("workflow", "Case").objects.filter(gold__isnull=False, open_seats__gt=0)
    cases.update(seats=F("seats") - F("open_seats"), open_seats=0)


class Migration(migrations.Migration):
    dependencies = [("workflow", "0004_note_read")]

    operations = [
        migrations.RemoveIndex(model_name="case", name="calibration"),
        migrations.AddIndex(
            model_name="case",
            index=models.Index(
                condition=models.Q(("calibration", True)),
                fields=["project", "stage"],
                name="calibration",
            ),
        ),
        migrations.AddIndex(
            model_name="case",
            index=models.Index(
                condition=models.Q(("gold__isnull", False)),
                fields=["project", "gold"],
                name="newest_gold",
            ),
        ),
        migrations.RunPython(close_seats_of_gold, migrations.RunPython.noop),
    ]

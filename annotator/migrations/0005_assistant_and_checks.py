"""New datasets have the assistant and checks. Studies that are under way go on as they began."""

from django.apps.registry import Apps
from django.db import migrations, models


def _switch_off(apps: Apps, _: object) -> None:
    apps.get_model("annotator", "Dataset")._base_manager.update(assistant="off", checks=False)


class Migration(migrations.Migration):
    dependencies = [
        ("annotator", "0004_drawings_and_totals"),
    ]

    operations = [
        migrations.AddField(
            model_name="dataset",
            name="assistant",
            field=models.CharField(
                choices=[("lines", "Lines"), ("words", "Words"), ("off", "Off")],
                default="lines",
                help_text="Without ground truth, a model proposes the texts for people to correct.",
                max_length=5,
            ),
        ),
        migrations.AddField(
            model_name="dataset",
            name="checks",
            field=models.BooleanField(
                default=True,
                help_text="Now and then a suggestion is wrong on purpose, to see that people look.",
            ),
        ),
        migrations.RunPython(_switch_off, migrations.RunPython.noop),
    ]

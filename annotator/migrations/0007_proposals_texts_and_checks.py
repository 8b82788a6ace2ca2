"""Adds proposals, located texts, checks and answers that are set aside."""

import django.db.models.deletion
from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

import annotator.models.fields
import annotator.models.judging


def _forget_assisted_totals(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    """The earlier table has room for one row a person."""
    apps.get_model("annotator", "Contribution").objects.exclude(assistant="").delete()
    editor.connection.check_constraints()  # PostgreSQL alters no table while these checks are pending.


class Migration(migrations.Migration):
    dependencies = [
        ("annotator", "0006_videos_and_notes"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Attention",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("author", models.CharField(max_length=150)),
                ("passed", models.PositiveIntegerField(default=0)),
                ("missed", models.PositiveIntegerField(default=0)),
                ("misses_in_a_row", models.PositiveSmallIntegerField(default=0)),
                ("images_since_check", models.PositiveIntegerField(default=0)),
                ("trusted_until", models.BigIntegerField(default=0)),
                ("set_aside", models.BooleanField(default=False)),
                ("stopped", models.BooleanField(default=False)),
            ],
            options={
                "verbose_name_plural": "attention",
            },
        ),
        migrations.CreateModel(
            name="Check",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("half", "A block on half of a text, suggested as TDB"),
                            ("whole", "A block on a whole text, suggested as FDB"),
                            ("left_out", "A text that was left out of the proposals"),
                        ],
                        max_length=10,
                    ),
                ),
                ("text", annotator.models.fields.PointsField()),
                ("is_from_truth", models.BooleanField()),
                ("block", annotator.models.fields.PointsField(blank=True, default=list)),
                ("block_id", models.CharField(blank=True, max_length=16)),
                ("shown_count", models.PositiveIntegerField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("passed", "Passed"),
                            ("void", "Void"),
                            ("held_back", "Held Back"),
                            ("came_back", "Came Back"),
                            ("redone", "Redone"),
                        ],
                        default="open",
                        max_length=10,
                    ),
                ),
                ("answer", models.CharField(blank=True, max_length=10)),
                ("answered_at", models.DateTimeField(blank=True, null=True)),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Practice",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "practice",
            },
        ),
        migrations.CreateModel(
            name="Proposals",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "level",
                    models.CharField(
                        choices=[("lines", "Lines"), ("words", "Words"), ("off", "Off")], max_length=5
                    ),
                ),
                ("model", models.CharField(max_length=100)),
                ("shapes", annotator.models.fields.OptionalShapesField(blank=True, null=True)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
            ],
            options={
                "verbose_name_plural": "proposals",
            },
        ),
        migrations.RemoveConstraint(
            model_name="contribution",
            name="one_contribution_each",
        ),
        migrations.AddField(
            model_name="change",
            name="assistant",
            field=models.CharField(blank=True, max_length=100),
        ),
        migrations.AddField(
            model_name="change",
            name="texts",
            field=annotator.models.fields.OptionalShapesField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="change",
            name="texts_added",
            field=models.PositiveIntegerField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="change",
            name="texts_removed",
            field=models.PositiveIntegerField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="contribution",
            name="assistant",
            field=models.CharField(blank=True, max_length=100),
        ),
        migrations.AddField(
            model_name="contribution",
            name="located",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="contribution",
            name="texts_added",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="contribution",
            name="texts_removed",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="judgement",
            name="aside",
            field=annotator.models.judging.SetAsideField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="judgement",
            name="texts",
            field=annotator.models.fields.OptionalShapesField(blank=True, null=True),
        ),
        migrations.AlterField(
            model_name="change",
            name="kind",
            field=models.CharField(
                choices=[
                    ("answer", "Answer"),
                    ("ruling", "Ruling"),
                    ("late", "Late answer"),
                    ("aside", "Set Aside"),
                    ("back", "Brought Back"),
                ],
                max_length=10,
            ),
        ),
        migrations.AddConstraint(
            model_name="contribution",
            constraint=models.UniqueConstraint(
                fields=("dataset", "author", "assistant"), name="one_contribution_each"
            ),
        ),
        migrations.AddField(
            model_name="attention",
            name="annotator",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="attention",
            name="dataset",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="attention",
                to="annotator.dataset",
            ),
        ),
        migrations.AddField(
            model_name="check",
            name="annotator",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField(
            model_name="check",
            name="image",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="checks",
                to="annotator.image",
            ),
        ),
        migrations.AddField(
            model_name="practice",
            name="user",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField(
            model_name="proposals",
            name="image",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="proposals",
                to="annotator.image",
            ),
        ),
        migrations.AddConstraint(
            model_name="attention",
            constraint=models.UniqueConstraint(fields=("dataset", "annotator"), name="one_attention_each"),
        ),
        migrations.AddIndex(
            model_name="check",
            index=models.Index(fields=["image", "annotator"], name="checks_on_an_image"),
        ),
        migrations.AddConstraint(
            model_name="proposals",
            constraint=models.UniqueConstraint(fields=("image", "level"), name="one_set_of_proposals"),
        ),
        migrations.RunPython(migrations.RunPython.noop, _forget_assisted_totals),
    ]

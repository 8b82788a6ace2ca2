import django.core.validators
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import annotator.models.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Dataset",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.SlugField(help_text="Its name in addresses and commands.", unique=True)),
                ("name", models.CharField(max_length=200)),
                (
                    "description",
                    models.TextField(blank=True, help_text="Shown with the leaderboard.", max_length=2000),
                ),
                (
                    "guidelines",
                    models.TextField(
                        blank=True, help_text="What one block is. By default, a text line.", max_length=20000
                    ),
                ),
                (
                    "public",
                    models.BooleanField(
                        default=False, help_text="Anyone may read the leaderboard, but no image."
                    ),
                ),
                (
                    "annotators_per_image",
                    models.PositiveSmallIntegerField(
                        default=1,
                        help_text="People asked about each block and count. More than half must agree.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(20),
                        ],
                    ),
                ),
                ("revision", models.PositiveBigIntegerField(default=0, editable=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "ordering": ["name", "slug"],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("annotators_per_image__gte", 1)), name="someone_judges"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Image",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=255)),
                ("sha256", models.CharField(db_index=True, max_length=64)),
                ("width", models.PositiveIntegerField()),
                ("height", models.PositiveIntegerField()),
                ("orientation", models.PositiveSmallIntegerField(default=1)),
                ("coco_id", models.BigIntegerField(blank=True, null=True)),
                ("position", models.BigIntegerField()),
                ("excluded", models.BooleanField(default=False)),
                ("outlines", annotator.models.fields.ShapesField(blank=True, default=list)),
                ("outlines_complete", models.BooleanField(default=False)),
                ("outlines_version", models.PositiveIntegerField(default=0)),
                ("given_atb", models.PositiveIntegerField(blank=True, null=True)),
                ("ruled_atb", models.PositiveIntegerField(blank=True, null=True)),
                ("rulings", annotator.models.fields.VerdictsField(blank=True, default=dict)),
                ("atb", models.PositiveIntegerField(blank=True, null=True)),
                ("revision", models.PositiveIntegerField(default=0)),
                ("surveyed", models.BooleanField(default=False)),
                ("seats", models.PositiveSmallIntegerField(default=1)),
                ("waiting", models.PositiveIntegerField(default=0)),
                ("counts_waiting", models.PositiveSmallIntegerField(default=0)),
                ("disputes", models.PositiveIntegerField(default=0)),
                ("overcounted", models.BooleanField(default=False)),
                ("strays", models.PositiveIntegerField(default=0)),
                ("coincidences", annotator.models.fields.NumbersField(blank=True, default=list)),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="images",
                        to="annotator.dataset",
                    ),
                ),
                (
                    "outlined_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="EarlierOutlines",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("outlines", annotator.models.fields.ShapesField(blank=True)),
                ("complete", models.BooleanField()),
                ("replaced_by", models.CharField(max_length=150)),
                ("replaced_at", models.DateTimeField(auto_now_add=True)),
                (
                    "image",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="earlier_outlines",
                        to="annotator.image",
                    ),
                ),
                (
                    "outlined_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "earlier outlines",
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Flag",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("author", models.CharField(max_length=150)),
                ("comment", models.TextField(max_length=2000)),
                ("resolved", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "image",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="flags",
                        to="annotator.image",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Change",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("author", models.CharField(max_length=150)),
                (
                    "kind",
                    models.CharField(
                        choices=[("answer", "Answer"), ("ruling", "Ruling"), ("late", "Late answer")],
                        max_length=10,
                    ),
                ),
                ("atb", models.PositiveIntegerField(blank=True, null=True)),
                ("verdicts", annotator.models.fields.VerdictsField(blank=True, default=dict)),
                ("withdrawn", annotator.models.fields.StringsField(blank=True, default=list)),
                ("suggestions", annotator.models.fields.VerdictsField(blank=True, default=dict)),
                ("answers", models.PositiveIntegerField(default=0)),
                ("accepted", models.PositiveIntegerField(default=0)),
                ("corrected", models.PositiveIntegerField(default=0)),
                ("seconds", models.FloatField(blank=True, null=True)),
                ("key", models.CharField(blank=True, max_length=64)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "image",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="changes",
                        to="annotator.image",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("annotator", "Annotator"),
                            ("researcher", "Researcher"),
                            ("manager", "Manager"),
                        ],
                        max_length=20,
                    ),
                ),
                ("note", models.CharField(blank=True, max_length=100, verbose_name="for")),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("expires_at", models.DateTimeField()),
                (
                    "created_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="invitations",
                        to="annotator.dataset",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Judgement",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("atb", models.PositiveIntegerField(blank=True, null=True)),
                ("marks", annotator.models.fields.PointsField(blank=True, default=list)),
                ("verdicts", annotator.models.fields.VerdictsField(blank=True, default=dict)),
                ("skipped", models.BooleanField(default=False)),
                ("blocks_done", models.BooleanField(default=False)),
                ("done", models.BooleanField(default=False)),
                ("updated_at", models.DateTimeField(auto_now=True)),
                (
                    "annotator",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "image",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="judgements",
                        to="annotator.image",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("annotator", "Annotator"),
                            ("researcher", "Researcher"),
                            ("manager", "Manager"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to="annotator.dataset",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Method",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("description", models.TextField(blank=True, max_length=2000)),
                ("url", models.URLField(blank=True, max_length=500, verbose_name="link")),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="methods",
                        to="annotator.dataset",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Reservation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("blocks_only", models.BooleanField(default=False)),
                ("expires_at", models.DateTimeField()),
                (
                    "annotator",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reservations",
                        to="annotator.dataset",
                    ),
                ),
                (
                    "image",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reservations",
                        to="annotator.image",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Submission",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("current", models.BooleanField(default=True)),
                ("digest", models.CharField(max_length=64)),
                ("blocks", models.PositiveIntegerField()),
                ("has_scores", models.BooleanField(default=False)),
                ("format", models.CharField(max_length=40)),
                ("warnings", annotator.models.fields.StringsField(blank=True, default=list)),
                ("original", models.FileField(blank=True, max_length=400, upload_to="")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "created_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "method",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="submissions",
                        to="annotator.method",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Detections",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("block_ids", annotator.models.fields.StringsField()),
                ("blocks", annotator.models.fields.ShapesField()),
                (
                    "image",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="detections",
                        to="annotator.image",
                    ),
                ),
                (
                    "submission",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="detections",
                        to="annotator.submission",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "detections",
            },
        ),
        migrations.AddIndex(
            model_name="image",
            index=models.Index(
                condition=models.Q(("seats__gt", 0)), fields=["dataset", "position"], name="queue"
            ),
        ),
        migrations.AddConstraint(
            model_name="image",
            constraint=models.UniqueConstraint(fields=("dataset", "name"), name="one_image_per_name"),
        ),
        migrations.AddConstraint(
            model_name="image",
            constraint=models.CheckConstraint(
                condition=models.Q(("orientation__range", (1, 8))), name="orientation_is_exif"
            ),
        ),
        migrations.AddConstraint(
            model_name="judgement",
            constraint=models.UniqueConstraint(fields=("image", "annotator"), name="one_judgement_each"),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(fields=("dataset", "user"), name="one_role_per_dataset"),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.CheckConstraint(
                condition=models.Q(("role__in", ["annotator", "researcher", "manager"])), name="role_is_known"
            ),
        ),
        migrations.AddConstraint(
            model_name="method",
            constraint=models.UniqueConstraint(fields=("dataset", "name"), name="one_method_per_name"),
        ),
        migrations.AddConstraint(
            model_name="reservation",
            constraint=models.UniqueConstraint(fields=("image", "annotator"), name="one_seat_each"),
        ),
        migrations.AddConstraint(
            model_name="submission",
            constraint=models.UniqueConstraint(
                condition=models.Q(("current", True)), fields=("method",), name="one_current_submission"
            ),
        ),
        migrations.AddConstraint(
            model_name="detections",
            constraint=models.UniqueConstraint(fields=("submission", "image"), name="one_row_per_image"),
        ),
    ]

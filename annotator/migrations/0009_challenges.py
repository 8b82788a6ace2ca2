import django.core.validators
import django.db.models.deletion
from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models


def remove_participants(apps: Apps, schema_editor: object) -> None:
    """Any role of earlier versions would show them the truth. Their methods stay."""
    for name in "Membership", "Invitation":
        apps.get_model("annotator", name).objects.filter(role="participant").delete()


class Migration(migrations.Migration):
    dependencies = [
        ("annotator", "0008_study_origins"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="CountedUpload",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="membership",
            name="role_is_known",
        ),
        migrations.AddField(
            model_name="dataset",
            name="challenge_protocol",
            field=models.CharField(
                blank=True,
                choices=[
                    ("blocks", "Blocks, judged"),
                    ("blocks-auto", "Blocks, automatic"),
                    ("iou", "IoU"),
                    ("tiou", "TIoU"),
                    ("deteval", "DetEval"),
                    ("icdar2013", "ICDAR 2013"),
                ],
                help_text="The one that participants see. By default IoU; without truth, judged blocks.",
                max_length=20,
            ),
        ),
        migrations.AddField(
            model_name="dataset",
            name="closes_at",
            field=models.DateTimeField(
                blank=True, help_text="From then on, participants can change nothing.", null=True
            ),
        ),
        migrations.AddField(
            model_name="dataset",
            name="hold_scores",
            field=models.BooleanField(
                default=False,
                help_text="Participants and the public see no scores until a manager publishes them.",
            ),
        ),
        migrations.AddField(
            model_name="dataset",
            name="uploads_per_day",
            field=models.PositiveSmallIntegerField(
                blank=True,
                help_text="For each participant, in any 24 hours. Left empty, there is no limit.",
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(10000),
                ],
            ),
        ),
        migrations.AlterField(
            model_name="invitation",
            name="role",
            field=models.CharField(
                choices=[
                    ("annotator", "Annotator"),
                    ("participant", "Participant"),
                    ("researcher", "Researcher"),
                    ("manager", "Manager"),
                ],
                max_length=20,
            ),
        ),
        migrations.AlterField(
            model_name="membership",
            name="role",
            field=models.CharField(
                choices=[
                    ("annotator", "Annotator"),
                    ("participant", "Participant"),
                    ("researcher", "Researcher"),
                    ("manager", "Manager"),
                ],
                max_length=20,
            ),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.CheckConstraint(
                condition=models.Q(("role__in", ["annotator", "participant", "researcher", "manager"])),
                name="role_is_known",
            ),
        ),
        migrations.AddField(
            model_name="countedupload",
            name="dataset",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="counted_uploads",
                to="annotator.dataset",
            ),
        ),
        migrations.AddField(
            model_name="countedupload",
            name="user",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.RunPython(migrations.RunPython.noop, remove_participants),
    ]

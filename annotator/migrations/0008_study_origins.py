from django.db import migrations, models

import annotator.models.fields


class Migration(migrations.Migration):
    dependencies = [
        ("annotator", "0007_proposals_texts_and_checks"),
    ]

    operations = [
        migrations.AddField(
            model_name="dataset",
            name="origin",
            field=annotator.models.fields.OriginField(blank=True, editable=False, null=True),
        ),
        migrations.AddField(
            model_name="image",
            name="source_sha256",
            field=models.CharField(blank=True, max_length=64, null=True),
        ),
    ]

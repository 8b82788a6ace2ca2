from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("blockmark", "0001_initial"),
    ]

    operations = [
        migrations.AlterField(
            model_name="sitevalue",
            name="name",
            field=models.CharField(max_length=20, primary_key=True, serialize=False),
        ),
    ]

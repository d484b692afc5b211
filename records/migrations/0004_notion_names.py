import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("records", "0003_ticket_times")]
    operations = [
        migrations.RenameModel("Twin", "LinkedPage"),
        migrations.AlterField(
            "linkedpage",
            "mirror",
            models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="linked_pages",
                to="records.mirror",
                verbose_name="数据库",
            ),
        ),
        migrations.RemoveConstraint("mirror", "one_mirror_a_book"),
        migrations.RenameField("mirror", "book", "table"),
        migrations.AddConstraint(
            "mirror",
            models.UniqueConstraint(
                name="one_mirror_a_table",
                fields=["table", "sandbox"],
                condition=models.Q(state="on"),
            ),
        ),
    ]

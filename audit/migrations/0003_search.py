from django.db import migrations, models

from audit.search.tables import create


class Migration(migrations.Migration):
    dependencies = [
        ("audit", "0002_append_only"),
    ]

    operations = [
        migrations.CreateModel(
            name="IndexMark",
            fields=[
                ("source", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("row", models.BigIntegerField(default=0)),
                ("entry", models.BigIntegerField(default=0)),
            ],
        ),
        create("search_audit_entry"),
        create("search_conversations_message"),
        create("search_records_syslog"),
        create("search_records_maintenanceentry"),
        create("search_records_receipt"),
        create("search_records_broadcast"),
        create("search_records_problemreport"),
        create("search_records_ticket", forgets=True),
        create("search_mindspace_passage", forgets=True),
    ]

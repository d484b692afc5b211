from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("conversations", "0003_messengers")]

    operations = [migrations.RenameField("message", "puzzled", "not_understood")]

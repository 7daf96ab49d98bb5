from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("projects", "0001_initial")]
    operations = [
        migrations.RunSQL("ALTER TABLE projects_project ADD COLUMN earlier_name text"),
        migrations.RunSQL("UPDATE projects_project SET earlier_name = name, name = 'Migrated'"),
    ]

from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('corpus', '0002_search_index'),
        ('workflow', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name='layer',
            name='indexed',
            field=models.BooleanField(default=False),
        ),
        migrations.AddIndex(
            model_name='layer',
            index=models.Index(condition=models.Q(('indexed', False)), fields=['case'], name='not_indexed'),
        ),
    ]

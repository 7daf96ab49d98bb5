from typing import Any

import django.db.models.deletion
from django.db import migrations, models

from annotator.corpus.buckets import by_bucket, pack
from annotator.corpus.index import stored_tokens


def index_texts(apps: Any, _schema_editor: object) -> None:
    """The terms have changed, so the index is made again from the texts."""
    TextBucket = apps.get_model('corpus', 'TextBucket')
    for batch in apps.get_model('corpus', 'Batch').objects.all():
        for tokens in stored_tokens(batch.documents.all()):
            TextBucket.objects.bulk_create(
                TextBucket(project_id=batch.project_id, batch=batch, **fields)
                for fields in pack(by_bucket(tokens))
            )


class Migration(migrations.Migration):

    dependencies = [
        ('corpus', '0001_initial'),
        ('projects', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='TextBucket',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveSmallIntegerField()),
                ('first_document', models.BigIntegerField()),
                ('last_document', models.BigIntegerField()),
                ('postings', models.BinaryField()),
                ('batch', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='corpus.batch')),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='projects.project')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.DeleteModel(
            name='IndexBucket',
        ),
        migrations.AddIndex(
            model_name='textbucket',
            index=models.Index(fields=['project', 'number', 'last_document', 'first_document'], name='corpus_text_project_3c984a_idx'),
        ),
        migrations.RunPython(index_texts),
    ]

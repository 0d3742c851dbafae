import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('training', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Heatmap',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('grid', models.BinaryField()),
                ('predicted', models.PositiveIntegerField()),
                ('confidence', models.FloatField()),
                ('run', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='heatmaps', to='training.run')),
                ('sample', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='heatmaps', to='training.sample')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('run', 'sample'), name='one_heatmap')],
            },
        ),
    ]

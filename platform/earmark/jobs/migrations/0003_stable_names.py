from typing import Any

from django.db import migrations

NAMES = {
    "earmark.console.building.build": "build-study",
    "earmark.console.uploads.unpack": "unpack-uploads",
    "earmark.console.rehearsals.simulate": "rehearse",
    "earmark.collect.shared_generation.make_part": "mix-soundscapes",
    "earmark.console.making.make": "build-deliverable",
    "earmark.console.archive.unpacking.run": "import-archive",
    "earmark.recruit.sync.job": "sync-recruiter",
    "earmark.finder.indexing.prepare": "index-recording",
    "earmark.server.demo.preparation.rehearse": "rehearse-demo",
}


def rename(apps: Any, schema_editor: Any) -> None:
    jobs = apps.get_model("jobs", "Job").objects.using(schema_editor.connection.alias)
    for path, name in NAMES.items():
        jobs.filter(function=path).update(function=name)
    for number, arguments in list(
        jobs.filter(function="build-deliverable").values_list("id", "arguments")
    ):
        deliverable = arguments["product_id"]
        jobs.filter(id=number).update(
            key=f"deliverable {deliverable}", arguments={"deliverable_id": deliverable}
        )


class Migration(migrations.Migration):
    dependencies = [("jobs", "0002_job_worker")]

    operations = [migrations.RunPython(rename)]

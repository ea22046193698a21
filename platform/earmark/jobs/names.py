"""The names under which jobs are stored. A job outlives an upgrade, so a name never changes."""

FUNCTIONS = {
    "build-study": "earmark.authoring.building.build",
    "unpack-uploads": "earmark.authoring.uploads.unpack",
    "rehearse": "earmark.authoring.rehearsals.simulate",
    "mix-soundscapes": "earmark.collect.shared_generation.make_part",
    "build-deliverable": "earmark.deliverables.building.build",
    "import-archive": "earmark.deliverables.archive.unpacking.run",
    "sync-recruiter": "earmark.recruit.sync.job",
    "index-recording": "earmark.tasks.search.indexing.prepare",
    "rehearse-demo": "earmark.server.demo.preparation.rehearse",
}


def path_of(name: str) -> str:
    """A function from outside Earmark goes by its dotted path."""
    return FUNCTIONS.get(name, name)


def within(package: str) -> list[str]:
    return [name for name, path in FUNCTIONS.items() if path.startswith(package)]

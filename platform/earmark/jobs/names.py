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
    "create-demo": "earmark.server.demo.preparation.create",
    "rehearse-demo": "earmark.server.demo.preparation.rehearse",
    "purge-copies": "earmark.backup.purging.purge",
}
# These are tried until they succeed, whatever goes wrong.
NEVER_GIVEN_UP = {"purge-copies"}
PURGE_THIS_MACHINE = "earmark.backup.backups.purge_replaced"


def path_of(name: str) -> str:
    """A function from outside Earmark goes by its dotted path."""
    return FUNCTIONS.get(name, name)


def within(package: str) -> list[str]:
    return [name for name, path in FUNCTIONS.items() if path.startswith(package)]

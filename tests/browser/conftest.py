from functools import cache
from pathlib import Path

import pytest
import xdist

from tests.browser.participant import DESKTOP, Participant
from tests.conftest import build_front_end
from tests.site import Site

STUDIES = Path(__file__).parent / "studies"


@pytest.fixture(scope="package")
def bundle(chromium, request):
    """The tests run against the front end as it stands, not as it was last built."""
    if not xdist.is_xdist_worker(request):
        build_front_end()


@pytest.fixture(scope="package")
def site(bundle, tmp_path_factory):
    with Site(tmp_path_factory.mktemp("browser")) as running:
        yield running


@pytest.fixture(scope="package")
def link(site):
    """The link of a study in studies/, which is created when first asked for."""
    files = {path.name: path.read_bytes() for path in STUDIES.glob("*.svg")}
    return cache(lambda name: site.add_study(name, (STUDIES / f"{name}.yaml").read_text(), files))


@pytest.fixture
def newcomer(chromium):
    """Makes a person with a browser of their own, or with another tab in `beside`'s."""
    people = []

    def make(device=DESKTOP, beside=None):
        context = beside.page.context if beside else chromium.new_context(**device)
        people.append(Participant(context.new_page()))
        return people[-1]

    yield make
    for person in people:
        person.page.context.close()
    assert [error for person in people for error in person.errors] == []


@pytest.fixture
def annotator(newcomer, link):
    """A person at the first trial of the plain study."""
    person = newcomer().open(link("plain")).agree()
    person.at("annotate")
    return person


@pytest.fixture
def stored(site):
    """A person's rows in each table of `earmark export`."""

    def rows(person, study="plain"):
        return {
            name: [row for row in table if row.get("participant") == person.pseudonym]
            for name, table in site.export(study).items()
        }

    return rows

import html
import re

from tests.collect.conftest import Person

FACTOR = """between:
  look:
    none: {visualization: none}
    wave: {visualization: waveform}
    usual: {}
    log: {picture: log}
"""


def pictures_on(owner, path):
    page = owner.pages.get(f"/console/studies/pilot/{path}").text
    sources = re.findall(r'<img class="lane \w+" src="([^"]+)"', page)
    return page, [owner.pages.get(html.unescape(source)).getvalue() for source in sources]


def test_the_console_shows_the_picture_that_each_person_saw(owner, owned):
    study = owned("[annotate]", people=1, extra=FACTOR)
    looks = set()
    for _ in range(4):
        person = Person(study)
        screen = person.screen
        url = screen["spectrogram"]
        seen = person.http.get(url).getvalue() if url else None
        person.go_on()
        looks.add(look := person.row.plan["cell"]["look"])
        page, shown = pictures_on(owner, f"people/{person.row.pseudonym}/")
        assert (">125 Hz<" in page) == (look == "log")
        if look == "wave":
            assert [picture[:4] for picture in shown] == [b"<svg"]
        else:
            assert shown == ([seen] if seen else [])
        if look == "log":
            log = seen
    assert len(looks) == 4
    page, usual = pictures_on(owner, "stimuli/")
    name = re.search(r'value="([\w-]+)">Spectrogram \(scale: log\)', page)[1]
    assert len(usual) == 2 and log not in usual
    assert log in pictures_on(owner, f"stimuli/?picture={name}")[1]
    key = study.stimuli.first().key
    for wrong in (f"{key}/picture?name=other", "other/picture"):
        assert owner.pages.get(f"/console/studies/pilot/stimuli/{wrong}").status_code == 404

"""Choosing among 500 labels."""

import pytest
from playwright.sync_api import expect

from tests.browser.participant import PHONE
from tests.labels.studies import write_labels


@pytest.fixture(scope="module")
def many(site, tmp_path_factory):
    folder = tmp_path_factory.mktemp("labels")
    text = "name: many\nparticipants_per_cell: 9\nsteps: [annotate, tag]\n"
    text += write_labels(folder)
    (folder / "study.yaml").write_text(text)
    site.earmark("study", "create", folder)
    site.earmark("study", "open", "many")
    return f"{site.url}/s/many/"


def test_by_keyboard_and_then_by_touch(newcomer, many, stored):
    person, asked = newcomer(), []
    page, press = person.page, person.page.keyboard.press
    page.on("request", lambda request: asked.append(request.url.partition("/labels/")[1:]))

    person.open(many).mark(0.2, 0.6)
    press("/")
    page.keyboard.type("MESANGE")
    expect(page.locator(".finder [role=status]")).to_contain_text("Enter chooses Mésange")
    assert person.accessibility_faults() == []
    press("Enter")
    person.mark(0.8, 1.2)
    press("/")
    into_a_group = ("ArrowDown", "ArrowRight", "Backspace", "Enter", "Enter")
    for key in (*into_a_group, "ArrowDown", "ArrowRight"):
        press(key)
    assert [rest for found, rest in asked if found] == [""]
    with page.expect_response("**/labels/1"):
        press("Space")
    expect(person.button("Play an example of Kind 1")).to_have_attribute("aria-pressed", "true")
    press("ArrowLeft")
    press("Enter")
    assert [caption for _, _, caption in person.listed()] == ["Mésange", "Kind 1"]

    person.go_on()
    person.mark(0.2, 0.6)
    press("2")
    assert [caption for _, _, caption in person.listed()] == ["Kind 1"]
    assert [rest for found, rest in asked if found] == ["", "1"]
    person.save_state_is("saved")

    phone = newcomer(PHONE).resume(person)
    phone.at("annotate").locator(".rows .row-main").tap()
    phone.view.get_by_role("searchbox").fill("like tone50x")
    assert not phone.overflows_sideways()
    phone.view.locator(".label-row").tap()
    phone.go_on()

    phone.at("tag")
    for row in ("Family 1 ", "Genus 5 ", "Kind 52 ", "Kind 53 ", "Kind 52 "):
        phone.view.locator(".label-list").get_by_role("button", name=row).tap()
    phone.button("Knock").tap()
    phone.view.get_by_role("searchbox").fill("knock")
    phone.page.keyboard.press("Enter")
    assert phone.accessibility_faults() == []
    phone.go_on()
    rows = stored(person, "many")
    assert [row["label"] for row in rows["annotations"]] == ["Mésange", "kind_1", "knock"]
    assert {row["label"] for row in rows["tags"]} == {"kind_53", "knock"}
    assert "label_example" in {row["type"] for row in rows["interactions"]}

"""What the page does for a task's own ES module. The plain study's trials are given one here."""

import pytest
from playwright.sync_api import expect

MODULE = """
export default function ({ root, player, draft, save, submit, signal }) {
  const field = Object.assign(document.createElement("input"), { value: draft.word ?? "" });
  field.oninput = () => save({ word: field.value });
  field.onkeydown = (event) => event.key === "Enter" && submit();
  root.append(`${player.duration} s`, field);
  signal.addEventListener("abort", () => { window.cleanedUp = true; });
  return {
    check: () => (field.value ? undefined : "Type a word."),
    answer: () => ({ regions: [{ onset: 1, offset: 2, label: field.value, proximity: "far" }] }),
  };
}
"""


@pytest.fixture
def person(newcomer, link):
    def with_module(route):
        reply = route.fetch()
        ours = '"kind":"annotate"'
        body = reply.text().replace('"kind": ', '"kind":')
        route.fulfill(response=reply, body=body.replace(ours, '"kind":"word","module":"/word.js"'))

    person = newcomer()
    person.page.route(lambda url: "/api/" in url and "/media/" not in url, with_module)
    yield person.open(link("plain"))
    person.page.unroute_all(behavior="ignoreErrors")


def serve(person, source, status=200):
    reply = {"body": source, "status": status, "content_type": "text/javascript"}
    person.page.route("**/word.js", lambda route: route.fulfill(**reply))


def test_a_module_plays_keeps_a_draft_submits_and_cleans_up(person, stored):
    serve(person, MODULE)
    expect(person.agree().at("word")).to_contain_text("10 s")
    person.main_button.click()
    expect(person.message).to_have_text("Type a word.")
    field = person.view.get_by_role("textbox")
    field.fill("dog")
    person.page.reload()
    expect(field).to_have_value("dog")
    person.go_on(lambda: field.press("Enter"))
    assert person.page.evaluate("window.cleanedUp")
    assert [row["label"] for row in stored(person)["annotations"]] == ["dog"]


@pytest.mark.parametrize(
    ("source", "status"), [("", 503), ("export default (", 200), ("export default () => {}", 200)]
)
def test_a_module_that_fails_can_be_tried_again(person, source, status):
    serve(person, source, status)
    person.agree()
    expect(person.message).to_contain_text("could not be loaded")
    serve(person, MODULE)
    person.button("Try again").click()
    person.at("word")

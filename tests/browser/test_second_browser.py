"""Two browsers with one panel id."""

from playwright.sync_api import expect

STUDY = """
name: panel
participants_per_cell: 2
soundscapes: {per_cell: 1, duration: 5, sample_rate: 8000, labels: [knock], event_count: 1}
recruitment: {service: panel, panel: {code: C0FFEE}}
steps: [consent: Do you agree?, practice, annotate]
"""


def test_a_second_browser_carries_on_and_sees_nothing_of_the_first(site, newcomer):
    link = f"{site.add_study('panel', STUDY)}?id=17"
    first = newcomer().open(link).agree()
    first.at("annotate")
    first.mark(1, 2)
    first.save_state_is("saved")

    second = newcomer().open(link)
    second.at("annotate")
    assert second.listed() == []
    expect(second.page.get_by_text("You began this study in another browser")).to_be_visible()
    expect(second.button("Withdraw from the study")).to_have_count(0)
    second.mark(3, 4)
    second.save_state_is("saved")

    first.mark(2.2, 2.8)
    first.save_state_is("saved")
    first.page.reload()
    first.at("annotate")
    assert [round(onset) for onset, *_ in first.listed()] == [1, 2]
    first.go_on()
    first.at("feedback")

    second.page.reload()
    expect(second.page.get_by_text("This step is open in another browser")).to_be_visible()
    second.go_on()
    second.at("annotate")
    second.mark(3, 4)
    second.go_on()
    assert second.code() == "C0FFEE"

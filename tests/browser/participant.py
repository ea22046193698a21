"""Drives the participant's pages as a person would: by pointer and keys, and by what is shown."""

import re
from pathlib import Path

from playwright.sync_api import expect

AXE = Path(__file__).resolve().parents[2] / "frontend/node_modules/axe-core/axe.min.js"
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
# A drag lands on a whole pixel, and a pixel is under 0.03 s of a 10 s scene even on a phone.
PIXEL_SECONDS = 0.03

# By two labels of the time axis, once it has been drawn.
POINT = """async (sheet, seconds) => {
  await new Promise((done) => new ResizeObserver(done).observe(sheet));
  const [[t0, x0], [t1, x1]] = [...sheet.querySelectorAll(".axis span:not(:empty)")].map((tick) => [
    tick.textContent.split(":").reduce((sum, part) => 60 * sum + Number(part), 0),
    tick.getBoundingClientRect().x,
  ]);
  const { y, height } = sheet.querySelector(".surface").getBoundingClientRect();
  return [x0 + ((seconds - t0) * (x1 - x0)) / (t1 - t0), y + height / 4];
}"""

expect.set_options(timeout=30_000)


class Participant:
    """`view` is the Playwright page, or the frame in it that holds the study."""

    def __init__(self, page, view=None):
        self.page, self.view = page, view or page
        self.errors, self.pseudonym = [], None
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", self._note_blocked_content)
        page.on("request", self._note_pseudonym)

    def _note_pseudonym(self, request):
        if token := re.match(r"Bearer [^.]+\.([^.:]+)", request.headers.get("authorization", "")):
            self.pseudonym = token[1]

    def _note_blocked_content(self, message):
        if "Content Security Policy" in message.text:
            self.errors.append(message.text)

    def open(self, url):
        self.page.goto(url)
        return self

    def resume(self, other):
        """Take up `other`'s link, as the same person on another device."""
        self.open(other.page.url).button("Yes, this is my own link").click()
        return self

    def at(self, kind):
        """Wait until a screen of this kind is ready for use."""
        screen = self.view.locator(f'[data-screen="{kind}"]:not([aria-busy="true"])')
        expect(screen).to_be_visible()
        return screen

    @property
    def screen(self):
        return self.view.locator('[data-screen]:not([aria-busy="true"])').get_attribute(
            "data-screen"
        )

    def button(self, name):
        return self.view.get_by_role("button", name=name, exact=True)

    @property
    def main_button(self):
        return self.view.locator(".stage > .actions > .primary")

    @property
    def message(self):
        return self.view.locator(".stage > .actions > .message")

    def go_on(self, press=None):
        """Press the main button, or call `press`, and wait until the screen is answered."""
        turn = self.view.locator('[data-turn][aria-busy="false"]').get_attribute("data-turn")
        (press or self.main_button.click)()
        expect(self.view.locator(f'[data-turn="{turn}"]')).to_have_count(0)

    def agree(self):
        self.at("consent")
        self.go_on()
        return self

    def code(self):
        return self.at("completed").locator("code").inner_text()

    def save_state_is(self, state):
        expect(self.view.locator(".save-state")).to_have_attribute("data-state", state)

    # The annotator

    def point(self, seconds):
        """Where a moment is on the picture, clear of the knobs at half its height."""
        return tuple(self.view.locator(".track:not(.map) .sheet").evaluate(POINT, seconds))

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=4)
        self.page.mouse.up()

    def swipe(self, start, end):
        """A drag with a finger, which the browser is free to take for a scroll."""
        device = self.page.context.new_cdp_session(self.page)
        for step in range(9):
            x, y = (a + (b - a) * step / 8 for a, b in zip(start, end, strict=True))
            touch = {"type": "touchMove" if step else "touchStart"}
            device.send("Input.dispatchTouchEvent", touch | {"touchPoints": [{"x": x, "y": y}]})
        # Coming to rest first keeps the browser from taking it for a fling.
        self.page.wait_for_timeout(150)
        device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        device.detach()

    def mark(self, onset, offset, label=None, proximity=None):
        self.at("annotate")
        self.view.locator(".surface").scroll_into_view_if_needed()
        self.drag(self.point(onset), self.point(offset))
        for choice in (label, proximity):
            if choice:
                self.button(choice).click()

    def listed(self):
        """(onset, offset, caption) of each region, as the list shows it."""
        self.at("annotate")
        rows = []
        for row in self.view.locator(".rows .row-main").all():
            times = re.findall(r"(\d+):(\d+\.\d+)", row.locator(".time").inner_text())
            onset, offset = (60 * int(minutes) + float(seconds) for minutes, seconds in times)
            rows.append((onset, offset, row.locator(".name").inner_text()))
        return rows

    # Other steps

    def answer_sounds(self, responses):
        """Play each sound of a screening or a calibration, and choose the response so named."""
        for row, response in zip(self.view.locator(".sound").all(), responses, strict=True):
            self.hear(row.get_by_role("button"))
            row.get_by_role("radio", name=str(response), exact=True).check()

    def hear(self, button):
        button.click()
        button.evaluate(
            """button => new Promise(done => {
                const look = () => parseFloat(button.style.getPropertyValue("--played")) > 12
                    ? setTimeout(done, 250) : setTimeout(look, 20);
                look();
            })"""
        )

    def question(self, name):
        return self.view.locator(f'[data-question="{name}"]')

    def answer_anything(self):
        """Give every question of a questionnaire some valid answer."""
        for question in self.at("questionnaire").locator(".question").all():
            control = question.locator("input, textarea").first
            if control.get_attribute("type") in ("radio", "checkbox", "range"):
                control.click()
            else:
                control.fill("30")

    # Checks

    def accessibility_faults(self):
        self.view.evaluate(AXE.read_text())
        found = self.view.evaluate("axe.run({preload: false})")["violations"]
        return [(fault["id"], [node["html"] for node in fault["nodes"]]) for fault in found]

    def overflows_sideways(self):
        return self.view.evaluate("document.documentElement.scrollWidth > visualViewport.width")

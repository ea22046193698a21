// Puts one screen on the page, with its heading, its timer and its buttons.

import { pauseAudio } from "../playback/player";
import { h, icon, setText } from "../shared/dom";
import type { Text } from "../shared/text";
import { formatTime } from "../shared/time";
import { buildView } from "./screens";
import type { Turn } from "./turn";
import type { Screen } from "./types";
import { Unfinished, type View } from "./view";

const TICK_MS = 200;
const PATIENCE_MS = 1000;
const LAST_SECONDS = 10;

export class ScreenHost {
  readonly element: HTMLElement;
  private readonly view: View;
  private readonly message = h("p", { class: "message", role: "alert" });
  private readonly countdown = h("span", { class: "time" });
  private readonly buttons: HTMLButtonElement[];
  private readonly minimum: number;
  private ready = false;
  private busy = false;
  private expired = false;

  constructor(
    screen: Screen,
    draft: unknown,
    private readonly turn: Turn,
    private readonly text: Text,
    private readonly signal: AbortSignal,
  ) {
    this.minimum = "min_seconds" in screen ? screen.min_seconds : 0;
    this.view = buildView(screen, {
      text,
      signal,
      draft: draft ?? {},
      save: (draft) => {
        if (!this.busy) this.say("");
        turn.save(draft);
      },
      submit: () => this.submit(),
      log: (type, details) => turn.log(type, details),
      elapsed: () => turn.elapsed,
      say: (message) => this.say(message),
    });
    const { title, lead, body, action, alternative, wide } = this.view;
    this.buttons = [this.button(action, "primary", () => this.submit())];
    if (alternative) {
      const decline = () => this.submit(() => alternative.answer);
      this.buttons.unshift(this.button(alternative.text, "", decline));
    }
    const timer = h("p", { class: "timer", role: "timer" }, icon("clock"), this.countdown);
    this.element = h(
      "section",
      { class: wide ? "stage wide" : "stage", "data-screen": screen.kind, "aria-busy": "true" },
      h(
        "div",
        { class: "stage-head" },
        h("h1", { tabindex: -1 }, title),
        lead && h("p", { class: "lead" }, lead),
        this.turn.timeLimit !== null && timer,
      ),
      body,
      h("div", { class: "actions" }, this.message, ...this.buttons),
    );
    this.showTimeLeft();
  }

  /** Call once `element` is in the page. */
  async mount(): Promise<void> {
    const { signal } = this;
    this.view.body.inert = true;
    const slow = setTimeout(() => this.say(this.text("loading")), PATIENCE_MS);
    try {
      await this.view.mount?.();
    } catch {
      const reload = this.button(this.text("try_again"), "primary", () => location.reload());
      this.buttons.at(-1)?.replaceWith(reload);
      return this.say(this.text("load_failed"));
    } finally {
      clearTimeout(slow);
    }
    if (signal.aborted) return;
    this.ready = true;
    this.reopen("");
    this.turn.start();
    addEventListener("keydown", (event) => this.onKey(event), { signal });
    if (this.turn.timeLimit === null) return;
    const ticker = setInterval(() => this.tick(), TICK_MS);
    signal.addEventListener("abort", () => clearInterval(ticker));
  }

  say(message: string): void {
    setText(this.message, message);
  }

  /** Let the person work, as after a refused answer. */
  reopen(message: string): void {
    this.setBusy(false);
    this.say(message);
  }

  private button(label: string, style: string, act: () => void): HTMLButtonElement {
    // The second half of a double click would otherwise land on the next screen's button.
    const onclick = (event: MouseEvent) => event.detail < 2 && act();
    return h("button", { type: "button", class: style, onclick }, label);
  }

  private onKey(event: KeyboardEvent): void {
    const chord = event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.repeat;
    if (!chord || this.view.alternative || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    this.submit();
  }

  private get timeLeft(): number {
    return (this.turn.timeLimit ?? Number.POSITIVE_INFINITY) - this.turn.elapsed;
  }

  private showTimeLeft(): void {
    if (this.turn.timeLimit === null) return;
    const time = formatTime(Math.ceil(this.timeLeft), 0);
    setText(this.countdown, this.text("time_left", { time }));
    this.countdown.parentElement?.classList.toggle("urgent", this.timeLeft <= LAST_SECONDS);
  }

  private tick(): void {
    this.showTimeLeft();
    if (this.timeLeft > 0 || this.expired || this.busy) return;
    this.expired = true;
    this.submit();
  }

  private async submit(answer = (timedOut: boolean) => this.view.answer(timedOut)): Promise<void> {
    if (!this.ready || this.busy) return;
    const timedOut = this.timeLeft <= 0;
    const wait = Math.ceil(this.minimum - this.turn.elapsed);
    if (wait > 0 && !timedOut) return this.say(this.text("too_soon", { seconds: wait }));
    // A field that is still being typed in gives up its value when it loses focus.
    if (document.activeElement instanceof HTMLInputElement) document.activeElement.blur();
    pauseAudio();
    try {
      const pending = answer(timedOut);
      this.setBusy(true);
      this.say(timedOut ? this.text("time_up") : "");
      this.turn.submit(await pending);
    } catch (error) {
      this.reopen(error instanceof Unfinished ? error.message : this.text("submit_failed"));
    }
  }

  private setBusy(busy: boolean): void {
    this.busy = busy;
    this.turn.setWorking(!busy);
    this.view.body.inert = busy;
    this.element.setAttribute("aria-busy", String(busy));
    for (const button of this.buttons) button.setAttribute("aria-disabled", String(busy));
  }
}

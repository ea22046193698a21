// One person's way through a study: each state from the server becomes a screen.
import { loadLabels, withLabels } from "../labels/vocabulary";
import { preloadMedia, releaseMedia } from "../playback/media";
import { Refusal } from "../shared/http";
import { type Text, translator } from "../shared/text";
import { Answers, type Offer } from "../sync/answers";
import { DeviceStorage } from "../sync/device-storage";
import { offerBack } from "../sync/offer";
import { stateIn } from "../sync/screen-work";
import { endingScreen, leftScreen, refusalScreen, turnsAway, whoseLinkScreen } from "./endings";
import { Frame } from "./frame";
import { claimKey, closePage, forgetKey, watchForNewcomer } from "./identity";
import { ScreenHost } from "./screen-host";
import { Turn } from "./turn";
import type { Config, Screen, State } from "./types";

export async function takePart(root: HTMLElement, config: Config): Promise<void> {
  const text = translator(config.strings);
  const frame = new Frame(root, config.title, text);
  const storage = new DeviceStorage();
  const isOwnLink = () => new Promise<boolean>((reply) => frame.show(whoseLinkScreen(text, reply)));
  const close = () => {
    closePage(storage);
    frame.show(leftScreen(text));
  };
  const key = await claimKey(storage, isOwnLink);
  Answers.sendLeftByOthers(storage, key);
  if (!key) return close();
  const session = new Session(text, frame, storage, key);
  watchForNewcomer(storage, key, () => {
    session.end();
    close();
  });
  await session.open(config.join);
}

class Session {
  private readonly answers: Answers;
  private screen = new AbortController();
  private shown?: { state: State; screen: Screen; turn: Turn; host: ScreenHost };
  private offered?: string;
  private ended = false;

  constructor(
    private readonly text: Text,
    private readonly frame: Frame,
    private readonly storage: DeviceStorage,
    private readonly key: string,
  ) {
    const listener = {
      onChange: () => this.showSaving(),
      onSentForOtherTab: () => this.shown?.turn.report(),
      onAccepted: (next: State) => this.goTo(next),
      onRefused: (refusal: Refusal, wasAnswer: boolean) => this.onRefused(refusal, wasAnswer),
    };
    this.answers = new Answers(key, storage, listener, new AbortController().signal);
    frame.withdraw = async () => this.goTo(await this.answers.withdraw());
  }

  async open(joinUrl: string): Promise<void> {
    const onRetry = () => this.ended || this.frame.notify(this.text("connecting"));
    const params = Object.fromEntries(new URLSearchParams(location.search));
    try {
      this.goTo(await this.answers.join(joinUrl, params, { onRetry }));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.turnAway(error);
    }
  }

  /** Show nothing more. What is unsent is still delivered. */
  end(): void {
    this.ended = true;
    this.leaveScreen();
  }

  private leaveScreen(): void {
    this.screen.abort();
    this.screen = new AbortController();
    this.shown = undefined;
    this.offered = undefined;
  }

  private goTo(state: State): void {
    if (this.ended) return;
    const { screen, upcoming } = state;
    this.leaveScreen();
    const inUse = JSON.stringify([screen, upcoming]);
    releaseMedia((url) => inUse.includes(url));
    this.answers.begin(state);
    const forget = () => forgetKey(this.storage, this.key);
    if (state.status === "active" && screen) this.showWithLabels(state, screen);
    else this.frame.show(endingScreen(state, this.text, forget), state);
  }

  private showWithLabels(state: State, screen: Screen): void {
    const whole = withLabels(screen);
    if (whole) {
      this.show(state, whole, "own");
      return;
    }
    const { signal } = this.screen;
    if ("audio" in screen && screen.audio) preloadMedia(screen.audio);
    loadLabels(screen).then(
      () => signal.aborted || this.showWithLabels(state, screen),
      () => signal.aborted || this.frame.notify(this.text("load_failed")),
    );
  }

  private show(state: State, screen: Screen, offerFrom: "own" | "other"): void {
    const { answers } = this;
    const { signal } = this.screen;
    const limit = "time_limit" in screen ? screen.time_limit : null;
    const turn = new Turn(answers, limit, screen.kind !== "consent", signal);
    const host = new ScreenHost(
      screen,
      structuredClone(answers.work?.draft),
      turn,
      this.text,
      signal,
    );
    host.element.dataset.turn = String(state.turn);
    this.frame.show(host.element, state);
    this.shown = { state, screen, turn, host };
    this.showSaving(offerFrom);
    host.mount().then(() => {
      if (!signal.aborted) state.upcoming.forEach(preloadMedia);
    });
  }

  private showSaving(offerFrom: "own" | "other" = "other"): void {
    const { answers, frame, text, shown } = this;
    const { saveState, offer } = answers;
    if (!shown) return;
    const nothingToSave = shown.screen.kind === "consent" && saveState === "saved";
    frame.showSaveState(nothingToSave ? undefined : saveState);
    if (offer?.id === this.offered) return;
    this.offered = offer?.id;
    if (!offer) frame.notify();
    else {
      const message = text(offerFrom === "own" ? "newer_work" : "other_work");
      const choose = (take: boolean) => (take ? this.take(offer) : answers.decline(offer));
      const take = text(`use_${offerFrom}_work`);
      frame.notify(...offerBack(message, take, text("keep_shown_work"), choose));
    }
  }

  private take(offer: Offer): void {
    if (!this.shown || this.answers.work?.final) return;
    const { state, screen, turn } = this.shown;
    const { elapsed } = turn;
    this.leaveScreen();
    this.answers.take(offer, elapsed);
    this.show(state, screen, "other");
  }

  private onRefused(refusal: Refusal, wasAnswer: boolean): void {
    const { text, frame, shown } = this;
    const state = stateIn(refusal);
    if (!shown) return;
    if (turnsAway(refusal)) this.turnAway(refusal);
    else if (state) {
      this.goTo(state);
      if (this.offered || state.status !== "active") return;
      frame.notify(text(refusal.code === "stale" ? "newer_work" : "moved_on"));
    } else if (wasAnswer) shown.host.reopen(text("refused", { reason: refusal.message }));
    else shown.host.say(text("refused", { reason: refusal.message }));
  }

  private turnAway(refusal: Refusal): void {
    this.leaveScreen();
    if (!this.ended) this.frame.show(refusalScreen(refusal, this.text));
  }
}

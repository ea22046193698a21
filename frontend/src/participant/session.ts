// One person's way through a study: each state from the server becomes a screen.
import { h } from "../shared/dom";
import { Refusal } from "../shared/http";
import { preloadMedia, releaseMedia } from "../shared/media";
import { type Text, translator } from "../shared/text";
import { endingScreen, refusalScreen, turnsAway, whoseLinkScreen } from "./endings";
import { Frame } from "./frame";
import { claimKey, forgetKey } from "./identity";
import { Outbox } from "./outbox";
import { stateIn } from "./parcel";
import { Stage } from "./stage";
import { Shelf } from "./storage";
import { type SaveState, Turn } from "./turn";
import type { Config, State } from "./types";

export async function takePart(root: HTMLElement, config: Config): Promise<void> {
  const text = translator(config.strings);
  const frame = new Frame(root, config.title, text);
  const shelf = new Shelf();
  const isOwnLink = () => new Promise<boolean>((reply) => frame.show(whoseLinkScreen(text, reply)));
  const key = await claimKey(shelf, isOwnLink);
  await new Session(text, frame, new Outbox(key, shelf)).open(config.join);
}

class Session {
  private screen = new AbortController();

  constructor(
    private readonly text: Text,
    private readonly frame: Frame,
    private readonly outbox: Outbox,
  ) {
    frame.withdraw = async () => this.show(await outbox.withdraw());
  }

  async open(joinUrl: string): Promise<void> {
    const onRetry = () => this.frame.notify(this.text("connecting"));
    try {
      const { state, setAside } = await this.outbox.open(joinUrl, { onRetry });
      this.show(state);
      if (setAside !== undefined) this.offerBack(state, setAside);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.turnAway(error);
    }
  }

  private nextScreen(): AbortSignal {
    this.screen.abort();
    this.screen = new AbortController();
    return this.screen.signal;
  }

  /** `ownDraft` is work from this tab that the person prefers to the server's draft. */
  private show(state: State, ownDraft?: unknown): void {
    const { text, outbox, frame } = this;
    const { screen, upcoming } = state;
    const signal = this.nextScreen();
    const inUse = JSON.stringify([screen, upcoming]);
    releaseMedia((url) => inUse.includes(url));
    if (state.status !== "active" || !screen) {
      outbox.discardAll();
      const forget = () => forgetKey(outbox.shelf, outbox.key);
      frame.show(endingScreen(state, text, forget), state);
      return;
    }

    const listener = {
      onSaveState: (saveState: SaveState) => frame.showSaveState(saveState),
      onAccepted: (next: State) => this.show(next),
      onRefused: (refusal: Refusal, unsaved: unknown) => this.onRefused(refusal, unsaved, stage),
    };
    const consented = screen.kind !== "consent";
    const turn = new Turn(outbox, state, listener, signal, consented);
    const stage: Stage = new Stage(screen, ownDraft ?? state.draft?.answer, turn, text, signal);
    stage.element.dataset.turn = String(state.turn);
    frame.show(stage.element, state);
    if (consented) frame.showSaveState("saved");
    if (ownDraft !== undefined) turn.save(ownDraft);
    stage.mount().then(() => {
      if (!signal.aborted) upcoming.forEach(preloadMedia);
    });
  }

  private onRefused(refusal: Refusal, unsaved: unknown, stage: Stage): void {
    const state = stateIn(refusal);
    if (turnsAway(refusal)) this.turnAway(refusal);
    else if (refusal.status !== 409 || !state) {
      stage.reopen(this.text("refused", { reason: refusal.message }));
    } else {
      this.show(state);
      if (refusal.code === "stale") this.offerBack(state, unsaved);
      else if (state.status === "active") this.frame.notify(this.text("moved_on"));
    }
  }

  private offerBack(state: State, unsaved: unknown): void {
    const onclick = () => this.show(state, unsaved);
    this.frame.notify(
      h("span", {}, this.text("newer_work")),
      unsaved !== undefined && h("button", { onclick }, this.text("use_own_work")),
    );
  }

  private turnAway(refusal: Refusal): void {
    this.nextScreen();
    this.frame.show(refusalScreen(refusal, this.text));
  }
}

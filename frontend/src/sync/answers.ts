// One person's line to the participant's API: the drafts, logs and answers of their screens.
import type { State } from "../participant/types";
import { call, callOnce, Refusal, type Retry, randomId } from "../shared/http";
import type { DeviceStorage } from "./device-storage";
import { EDIT_DELAY_MS, type PendingSave, SaveQueue, type SaveState } from "./save-queue";
import {
  deliver,
  fingerprint,
  hasUnsavedDraft,
  type Put,
  type ScreenWork,
  stateIn,
  workOn,
} from "./screen-work";

export interface AnswersListener {
  /** The save state or the offer may have changed. */
  onChange(): void;
  /** Another tab's work has reached the server, so this tab may be behind. */
  onSentForOtherTab(): void;
  onAccepted(next: State): void;
  onRefused(refusal: Refusal, wasAnswer: boolean): void;
}

export type Offer = PendingSave<ScreenWork>;

const API = "/api/participant/";
const UNSENT = "earmark:unsent:";
const LARGEST_KEEPALIVE_BYTES = 60_000;
const LOG_DELAY_MS = 3000;

export class Answers {
  /** Names this page load in the log. */
  private readonly page = randomId();
  private readonly queue: SaveQueue<ScreenWork>;
  private token = "";
  private events = 0;
  /** The work on the screen that is on show. */
  private current?: { id: string; work: ScreenWork };

  constructor(
    private readonly key: string,
    storage: DeviceStorage,
    private readonly listener: AnswersListener | undefined,
    signal: AbortSignal,
  ) {
    const send = async (saves: PendingSave<ScreenWork>[], attempt: AbortSignal) => {
      for (const save of saves) await this.send(save, attempt);
    };
    const sender = { batch: 1, send, isAwaited, onChange: () => listener?.onChange() };
    this.queue = new SaveQueue(`${UNSENT}${key}:`, storage, sender, signal);
  }

  /** Deliver, in the background, what other users of this browser have left unsent. */
  static sendLeftByOthers(storage: DeviceStorage, ownKey?: string): void {
    const keys = storage.names(UNSENT).map((name) => name.slice(UNSENT.length).split(":")[0]);
    for (const key of new Set(keys)) {
      if (!key || key === ownKey) continue;
      const done = new AbortController();
      const theirs = new Answers(key, storage, undefined, done.signal);
      theirs.token = theirs.queue.pending.find(({ content }) => content.token)?.content.token ?? "";
      if (theirs.token) theirs.queue.flush().then(() => done.abort());
      else done.abort();
    }
  }

  get saveState(): SaveState | "failed" {
    const { state } = this.queue;
    return state === "saved" && this.work && isAwaited(this.work) ? "failed" : state;
  }

  get work(): Readonly<ScreenWork> | undefined {
    return this.current?.work;
  }

  /** Other work on this screen, which lost to what is on show. */
  get offer(): Offer | undefined {
    const { work } = this;
    const isRival = ({ content }: Offer) =>
      content.turn === work?.turn && fingerprint(content.draft) !== fingerprint(work.draft);
    return this.queue.aside.filter(isRival).at(-1);
  }

  /** Join, and deliver whatever other pages have left behind. */
  async join(url: string, params: object, retry: Retry): Promise<State> {
    const body = { key: this.key, params };
    const joined = await call<{ token: string; state: State }>("POST", url, { body, ...retry });
    this.token = joined.token;
    if (!this.queue.pending.length) return joined.state;
    this.queue.send(retry.onRetry);
    await this.queue.flush();
    return call<State>("GET", API, { token: this.token, ...retry });
  }

  /** Go on from this state of the server's. */
  begin(state: State): void {
    const isActive = state.status === "active";
    this.current = isActive ? { id: randomId(), work: workOn(state) } : undefined;
    for (const { id, content } of this.queue.aside) {
      if (!isActive || content.turn < state.turn) this.queue.discardAside(id);
    }
  }

  log(type: string, details: object, elapsed: number): void {
    const event = { ...details, page: this.page, n: this.events++, t: elapsed, type };
    this.change({ elapsed, log: [...(this.work?.log ?? []), event] }, LOG_DELAY_MS);
  }

  edit(draft: unknown, elapsed: number): void {
    this.change({ elapsed, draft: structuredClone(draft) }, EDIT_DELAY_MS);
  }

  /** Send the clock. The reply tells whether another tab has moved on. */
  report(elapsed: number): void {
    this.change({ elapsed }, 0);
  }

  sendNow(): void {
    this.queue.send();
  }

  submit(answer: unknown, elapsed: number): void {
    this.change({ elapsed, final: { key: randomId(), answer } }, 0);
    this.sendNow();
  }

  /** Put the offer on show, and offer the work that it displaces. */
  take({ id, content }: Offer, elapsed: number): void {
    if (!this.work) return;
    this.queue.setAside(randomId(), this.work);
    this.edit(content.draft, Math.max(elapsed, content.elapsed));
    this.queue.discardAside(id);
  }

  decline({ id }: Offer): void {
    this.queue.discardAside(id);
    this.listener?.onChange();
  }

  async withdraw(): Promise<State> {
    const state = await callOnce<State>("DELETE", API, { token: this.token });
    for (const { id } of this.queue.pending) this.queue.discard(id);
    return state;
  }

  private change(changes: Partial<ScreenWork>, delay: number): void {
    if (!this.current || this.current.work.final) return;
    const { id, work } = this.current;
    Object.assign(work, changes, { revision: work.revision + 1, token: this.token });
    this.queue.keep(id, work, delay);
  }

  private async send(save: PendingSave<ScreenWork>, signal: AbortSignal): Promise<void> {
    if (!this.token) throw new Error("Not joined yet.");
    const put: Put = (path, body) => {
      const fits = () => new Blob([JSON.stringify(body)]).size < LARGEST_KEEPALIVE_BYTES;
      const keepalive = globalThis.document?.hidden && fits();
      return callOnce("PUT", API + path, { body, token: this.token, signal, keepalive });
    };
    const isNews = isAwaited(save.content);
    try {
      const next = await deliver(save.content, put);
      this.queue.settle(save);
      if (save.id === this.current?.id) {
        this.queue.discardAside(save.id);
        return next && this.listener?.onAccepted(next);
      }
    } catch (error) {
      if (!(error instanceof Refusal && error.code)) throw error;
      if (save.id === this.current?.id) return this.refused(save, error);
      if (isStillDraft(save.content, error)) {
        return this.send({ ...save, content: { ...save.content, final: undefined } }, signal);
      }
      if (this.queue.settle(save)) this.setAside(save, error);
    }
    if (isNews) this.listener?.onSentForOtherTab();
  }

  private refused(save: PendingSave<ScreenWork>, refusal: Refusal): void {
    const wasAnswer = save.content.final !== undefined;
    const resend = isStillDraft(save.content, refusal);
    save.content.final = undefined;
    if (resend) this.change({}, 0);
    else {
      this.setAside(save, refusal);
      this.queue.discard(save.id);
    }
    this.listener?.onRefused(refusal, wasAnswer);
  }

  private setAside({ id, content }: PendingSave<ScreenWork>, refusal: Refusal): void {
    const state = stateIn(refusal);
    const isOver = state && (state.status !== "active" || state.turn > content.turn);
    if (!isOver && hasUnsavedDraft(content)) this.queue.setAside(id, content);
  }
}

/** An answer that is found faulty is saved as a draft, unless nothing was recorded, as on consent. */
function isStillDraft(work: ScreenWork, refusal: Refusal): boolean {
  return work.final !== undefined && refusal.status !== 409 && work.log.length > 0;
}

function isAwaited(work: ScreenWork): boolean {
  return work.final !== undefined || hasUnsavedDraft(work);
}

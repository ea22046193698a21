import { call, callOnce, Refusal, type Retry, randomId, retrying } from "../shared/http";
import { deliver, hasUnsavedWork, type Parcel, type Put } from "./parcel";
import type { Shelf } from "./storage";
import type { State } from "./types";

const API = "/api/participant/";
const LARGEST_KEEPALIVE_BYTES = 60_000;

/** One person's line to the server, and the parcels kept on this device until they arrive. */
export class Outbox {
  /** Names this page load. */
  readonly page = randomId();
  private readonly prefix: string;
  private token = "";
  private events = 0;

  constructor(
    readonly key: string,
    readonly shelf: Shelf,
  ) {
    this.prefix = `earmark:unsent:${key}:`;
  }

  /**
   * Join, and deliver whatever earlier page loads left behind. `setAside` is a draft from this
   * device that newer work elsewhere has overtaken.
   */
  async open(url: string, retry: Retry): Promise<{ state: State; setAside?: unknown }> {
    const params = Object.fromEntries(new URLSearchParams(location.search));
    const body = { key: this.key, params };
    const joined = await call<{ token: string; state: State }>("POST", url, { body, ...retry });
    this.token = joined.token;
    const left = this.shelf.names(this.prefix);
    if (!left.length) return { state: joined.state };

    let overtaken: Parcel | undefined;
    for (const name of left) overtaken = (await this.recover(name, retry)) ?? overtaken;
    const state = await call<State>("GET", API, { token: this.token, ...retry });
    return { state, setAside: overtaken?.turn === state.turn ? overtaken.draft : undefined };
  }

  nextEventNumber(): number {
    return this.events++;
  }

  keep(parcel: Parcel): void {
    this.shelf.write(this.prefix + this.page, JSON.stringify(parcel));
  }

  discard(): void {
    this.shelf.remove(this.prefix + this.page);
  }

  discardAll(): void {
    for (const name of this.shelf.names(this.prefix)) this.shelf.remove(name);
  }

  send(parcel: Parcel, retry: Retry): Promise<State | null> {
    const put: Put = (path, body) => {
      const fits = () => new Blob([JSON.stringify(body)]).size < LARGEST_KEEPALIVE_BYTES;
      const options = { body, token: this.token, signal: retry.signal };
      return callOnce("PUT", API + path, { ...options, keepalive: document.hidden && fits() });
    };
    return retrying(() => deliver(parcel, put), retry);
  }

  async withdraw(): Promise<State> {
    const state = await callOnce<State>("DELETE", API, { token: this.token });
    this.discardAll();
    return state;
  }

  /** Gives the parcel back if its work was overtaken. */
  private async recover(name: string, retry: Retry): Promise<Parcel | undefined> {
    const stored = this.shelf.read(name);
    if (!stored) return;
    const parcel: Parcel = JSON.parse(stored);
    const attempt = () =>
      this.send(parcel, retry).then(
        () => undefined,
        (error) => (error instanceof Refusal ? error : Promise.reject(error)),
      );
    let refusal = await attempt();
    if (refusal?.code === "invalid" && parcel.final) {
      parcel.final = undefined;
      refusal = await attempt();
    }
    // Its tab may be open still, and have written more meanwhile.
    if (this.shelf.read(name) === stored) this.shelf.remove(name);
    return refusal?.code === "stale" && hasUnsavedWork(parcel) ? parcel : undefined;
  }
}

// A parcel is everything about one screen that the server may not have yet. It is plain data, so
// a later page load can deliver it exactly as the page that wrote it would have.
import { Refusal } from "../shared/http";
import type { State } from "./types";

interface LogEvent {
  page: string;
  n: number;
  t: number;
  type: string;
}

export interface Parcel {
  turn: number;
  page: string;
  revision: number;
  /** The server's last revision that this page has seen, and that draft's fingerprint. */
  base: number;
  known: string;
  elapsed: number;
  draft: unknown;
  /** Set once the person has submitted. */
  final?: { key: string; answer: unknown };
  log: LogEvent[];
}

export type Put = (path: string, body: object) => Promise<unknown>;

const MOST_EVENTS = 2000;

export function newParcel(state: State, page: string): Parcel {
  const { revision = 0, elapsed = 0, answer: draft = {} } = state.draft ?? {};
  const known = fingerprint(draft);
  return { turn: state.turn, page, revision, base: revision, known, elapsed, draft, log: [] };
}

/** Equal for equal content. A database may give a draft's keys back in another order. */
export function fingerprint(draft: unknown): string {
  return JSON.stringify(draft, (_, value) =>
    value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value,
  );
}

export function hasUnsavedWork(parcel: Parcel): boolean {
  return fingerprint(parcel.draft) !== parcel.known;
}

export function stateIn(refusal: Refusal): State | undefined {
  return (refusal.body as { state?: State }).state;
}

/**
 * Send a parcel, noting in it what has arrived. Gives the next state if it held an answer.
 * Safe to repeat after any failure.
 */
export async function deliver(parcel: Parcel, put: Put): Promise<State | null> {
  for (;;) {
    const { turn, page, revision, base, elapsed, draft, final } = parcel;
    const log = parcel.log.slice(0, MOST_EVENTS);
    const isLast = log.length === parcel.log.length;
    const common = { page, base, elapsed, log };
    const dropSentEvents = () => {
      const lastSent = log.at(-1)?.n ?? -1;
      parcel.log = parcel.log.filter((event) => event.n > lastSent);
    };
    try {
      if (final && isLast) return (await put(`answers/${turn}/`, { ...common, ...final })) as State;
      const saved = await put(`drafts/${turn}/`, { ...common, revision, answer: draft });
      parcel.base = (saved as { revision: number }).revision;
      dropSentEvents();
      // The server passes over a draft whose revision is behind this page's own last one.
      const taken = parcel.base === revision;
      if (taken) parcel.known = fingerprint(draft);
      if (taken && isLast) return null;
      parcel.revision = Math.max(parcel.revision, parcel.base) + 1;
    } catch (error) {
      if (!(error instanceof Refusal && error.code === "stale")) throw error;
      dropSentEvents();
      if (!rebase(parcel, stateIn(error)?.draft)) throw error;
    }
  }
}

/** Another tab that only looked has saved the same work again. That is no conflict. */
function rebase(parcel: Parcel, theirs: State["draft"] | undefined): boolean {
  if (!theirs || theirs.revision <= parcel.base) return false;
  const content = fingerprint(theirs.answer);
  if (content !== parcel.known && content !== fingerprint(parcel.draft)) return false;
  parcel.base = theirs.revision;
  parcel.revision = Math.max(parcel.revision, theirs.revision) + 1;
  parcel.elapsed = Math.max(parcel.elapsed, theirs.elapsed);
  return true;
}

// Everything about one screen that the server may not have yet. It is plain data, so any page can
// deliver it exactly as the page that wrote it would have.
import type { State } from "../participant/types";
import { Refusal, randomId } from "../shared/http";

interface LogEvent {
  page: string;
  n: number;
  t: number;
  type: string;
}

export interface ScreenWork {
  turn: number;
  /** The server keeps one page's drafts in the order of their revisions. */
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
  /** Lets the next user of a shared computer deliver this. */
  token?: string;
}

export type Put = (path: string, body: object) => Promise<unknown>;

const MOST_EVENTS = 2000;

export function workOn({ turn, draft: saved }: State): ScreenWork {
  const { revision = 0, elapsed = 0, answer: draft = {} } = saved ?? {};
  const known = fingerprint(draft);
  return { turn, page: randomId(), revision, base: revision, known, elapsed, draft, log: [] };
}

/** Equal for equal content. A database may give a draft's keys back in another order. */
export function fingerprint(draft: unknown): string {
  return JSON.stringify(draft, (_, value) =>
    value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value,
  );
}

export function hasUnsavedDraft(work: ScreenWork): boolean {
  return fingerprint(work.draft) !== work.known;
}

export function stateIn(refusal: Refusal): State | undefined {
  return (refusal.body as { state?: State }).state;
}

/**
 * Send the work, noting in it what has arrived. Gives the next state if it held an answer.
 * Safe to repeat after any failure, and from two tabs at once.
 */
export async function deliver(work: ScreenWork, put: Put): Promise<State | undefined> {
  for (;;) {
    const { turn, page, revision, base, elapsed, draft, final } = work;
    const log = work.log.slice(0, MOST_EVENTS);
    const isLast = log.length === work.log.length;
    const common = { page, base, elapsed, log };
    const dropSentEvents = () => {
      work.log = work.log.filter((event) => !log.includes(event));
    };
    try {
      if (final && isLast) return (await put(`answers/${turn}/`, { ...common, ...final })) as State;
      const saved = await put(`drafts/${turn}/`, { ...common, revision, answer: draft });
      work.base = (saved as { revision: number }).revision;
      work.known = fingerprint(draft);
      dropSentEvents();
      if (isLast) return;
    } catch (error) {
      const state = error instanceof Refusal ? stateIn(error) : undefined;
      if (!state) throw error;
      // The server keeps the log of what it refuses.
      dropSentEvents();
      if (state.turn === turn && rebase(work, state.draft)) continue;
      const refused = refusedDraftEvent(work);
      const isLogged = (final && isLast) || log.some((event) => event.page === refused.page);
      if (!isLogged && hasUnsavedDraft(work)) work.log.push(refused);
      else if (!work.log.length) throw error;
    }
  }
}

/** Another tab that only looked has saved the same work again. That is no conflict. */
function rebase(work: ScreenWork, theirs: State["draft"]): boolean {
  if (!theirs || theirs.revision <= work.base) return false;
  const content = fingerprint(theirs.answer);
  if (content !== work.known && content !== fingerprint(work.draft)) return false;
  // Under the old name, the server would pass over later drafts from a copy with lower revisions.
  work.page = randomId();
  work.base = theirs.revision;
  work.known = content;
  work.revision = Math.max(work.revision, theirs.revision) + 1;
  work.elapsed = Math.max(work.elapsed, theirs.elapsed);
  return true;
}

function refusedDraftEvent({ page, revision, elapsed, draft }: ScreenWork) {
  return { page: `${page}:${revision}`, n: 0, t: elapsed, type: "refused_draft", answer: draft };
}

// For tests: devices, a clock, and a server that follows docs/api.md and docs/search.md.
import type { TestContext } from "node:test";
import type { State } from "../participant/types";
import type { DeviceStorage } from "./device-storage";
import type { Label } from "./labels";

export function newDevice(items = new Map<string, string>()): DeviceStorage {
  return {
    durable: true,
    isShared: () => true,
    read: (name) => items.get(name),
    write: (name, value) => void items.set(name, value),
    remove: (name) => void items.delete(name),
    names: (prefix) => [...items.keys()].filter((name) => name.startsWith(prefix)).reverse(),
  };
}

/** Takes over the timers, and gives a function that lets so many milliseconds pass. */
export function fakeClock(t: TestContext): (milliseconds: number) => Promise<void> {
  let now = 1e12;
  let count = 0;
  const timers = new Map<number, { due: number; act(): void; every?: number }>();
  const set = (act: () => void, delay: number, every?: number) => {
    timers.set(++count, { due: now + delay, act, every });
    return count;
  };
  const { setTimeout, setInterval, clearTimeout, clearInterval } = globalThis;
  const real = { dates: Date.now, performances: performance.now, random: Math.random };
  t.after(() => {
    Object.assign(globalThis, { setTimeout, setInterval, clearTimeout, clearInterval });
    [Date.now, performance.now, Math.random] = [real.dates, real.performances, real.random];
  });
  Object.assign(globalThis, {
    setTimeout: (act: () => void, delay: number) => set(act, delay),
    setInterval: (act: () => void, delay: number) => set(act, delay, delay),
    clearTimeout: (id: number) => timers.delete(id),
    clearInterval: (id: number) => timers.delete(id),
  });
  Date.now = performance.now = () => now;
  Math.random = () => 0.5;
  return async (milliseconds) => {
    const end = now + milliseconds;
    for (;;) {
      await new Promise(setImmediate);
      const [next] = [...timers].sort(([, a], [, b]) => a.due - b.due);
      if (!next || next[1].due > end) break;
      const [id, timer] = next;
      now = timer.due;
      if (timer.every) timer.due += timer.every;
      else timers.delete(id);
      timer.act();
    }
    now = end;
  };
}

interface Sent {
  page: string;
  base: number;
  revision: number;
  elapsed: number;
  key: string;
  answer: unknown;
  log: { type: string; n?: number; answer?: unknown }[];
  labels: Label[];
}

type Reply = [status: number, body: unknown];

const TURNED_DOWN: Record<string, Reply> = {
  hotspot: [403, {}],
  "logged out": [401, { code: "not_authenticated" }],
};

export class FakeServer {
  /** What becomes of each request, and how long each leg of it takes. */
  line = (): "up" | "down" | "reply lost" | "hotspot" | "logged out" => "up";
  latency = () => 10;
  draft: State["draft"] = null;
  readonly answers: Sent[] = [];
  readonly log: Sent["log"] = [];
  readonly labels: (Label & { stale: boolean })[] = [];
  private draftPage = "";

  constructor() {
    const travel = () => new Promise((resolve) => setTimeout(resolve, this.latency()));
    globalThis.fetch = async (url, options) => {
      const fate = this.line();
      await travel();
      if (fate === "down") throw new TypeError("Failed to fetch");
      const sent = JSON.parse(String(options?.body ?? "{}"));
      const [status, body] = TURNED_DOWN[fate] ?? this.reply(String(url), sent);
      const json = structuredClone(body);
      await travel();
      if (fate === "reply lost") throw new TypeError("Failed to fetch");
      return { ok: status === 200, status, json: async () => json } as Response;
    };
  }

  get state(): State {
    return { status: "active", turn: this.answers.length, draft: this.draft } as State;
  }

  get regions(): Label[] {
    const standing = this.labels.filter(({ stale }) => !stale);
    return [...new Map(standing.map((label) => [label.region, label])).values()];
  }

  private reply(url: string, sent: Sent): Reply {
    if (url.includes("join")) return [200, { token: "token", state: this.state }];
    if (url.endsWith("labels/")) return this.label(sent.labels);
    const [, kind, turn] = /(answers|drafts)\/(\d+)/.exec(url) ?? [];
    return kind ? this.save(kind === "answers", Number(turn), sent) : [200, this.state];
  }

  private save(isAnswer: boolean, turn: number, sent: Sent): Reply {
    if (isAnswer && this.answers[turn]?.key === sent.key) return [200, this.state];
    if (sent.log.length > 2000 || sent.answer === "faulty") return [400, { code: "invalid" }];
    this.log.push(...sent.log);
    const revision = this.draft?.revision ?? 0;
    const isOver = turn < this.answers.length;
    if (isOver || (sent.page !== this.draftPage && sent.base < revision)) {
      if (isAnswer) this.log.push({ type: "refused_answer", answer: sent.answer });
      return [409, { code: isOver ? "answered" : "stale", state: this.state }];
    }
    if (isAnswer) {
      this.answers.push(sent);
      [this.draft, this.draftPage] = [null, ""];
      return [200, this.state];
    }
    if (sent.page !== this.draftPage || sent.revision > revision) {
      const { elapsed, answer } = sent;
      this.draft = { revision: Math.max(sent.revision, revision + 1), elapsed, answer };
      this.draftPage = sent.page;
    }
    return [200, { revision: this.draft?.revision }];
  }

  private label(given: Label[]): Reply {
    if (given.some(({ onset, offset }) => onset >= offset)) return [400, { code: "invalid" }];
    for (const label of given) {
      if (this.labels.some(({ key }) => key === label.key)) continue;
      const latest = this.regions.find(({ region }) => region === label.region)?.key ?? null;
      this.labels.push({ ...label, stale: label.replaces !== latest });
    }
    const regions = this.regions.filter((a) => given.some((b) => a.region === b.region));
    const stale = this.labels.filter((a) => a.stale && given.some((b) => a.key === b.key));
    return [200, { regions, overruled: stale.map(({ key }) => key) }];
  }
}

/** A line that is good, dead or flaky. */
export function randomLine(pick: <T>(items: readonly T[]) => T): FakeServer["line"] {
  const fates = pick([["up"], ["down"], ["up", "down", "reply lost", "hotspot"]] as const);
  return () => pick(fates);
}

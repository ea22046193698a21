import assert from "node:assert/strict";
import { test } from "node:test";
import { Refusal } from "../shared/http";
import { deliver, fingerprint, hasUnsavedWork, newParcel, type Put } from "./parcel";
import { Stopwatch } from "./stopwatch";
import type { State } from "./types";

interface Sent {
  page: string;
  base: number;
  revision: number;
  answer: unknown;
  log: { n: number }[];
}

/** The server's rule for drafts, as the API documents it. */
class Server {
  draft = { revision: 0, elapsed: 0, answer: {} as unknown };
  page = "";
  events: number[] = [];
  answer: unknown;

  open = (page: string) => newParcel({ turn: 1, draft: this.draft } as State, page);

  put: Put = async (path, body) => {
    const { page, base, revision, answer, log } = body as Sent;
    assert.ok(log.length <= 2000);
    this.events.push(...log.map((event) => event.n));
    if (page !== this.page && base < this.draft.revision) {
      throw new Refusal(409, "stale", "", { state: { draft: this.draft } });
    }
    if (path.startsWith("answers")) {
      this.answer = answer;
      return { turn: 2 };
    }
    if (page !== this.page || revision > this.draft.revision) {
      this.draft = { revision: Math.max(revision, this.draft.revision + 1), elapsed: 0, answer };
      this.page = page;
    }
    return { revision: this.draft.revision };
  };
}

test("a tab that only looked does not block the tab that works", async () => {
  const server = new Server();
  const [working, looking] = [server.open("a"), server.open("b")];
  await deliver({ ...looking, revision: 7 }, server.put);
  Object.assign(working, { revision: 1, draft: { marks: 1 } });
  await deliver(working, server.put);
  assert.deepEqual(server.draft.answer, { marks: 1 });
  assert.equal(hasUnsavedWork(working), false);
});

test("a stale tab overwrites neither with a draft nor with an answer", async () => {
  const server = new Server();
  const stale = { ...server.open("a"), revision: 9, draft: { marks: 1 } };
  await deliver({ ...server.open("b"), revision: 1, draft: { marks: 2 } }, server.put);
  await assert.rejects(deliver(stale, server.put), { code: "stale" });
  const final = { key: "k", answer: "old" };
  await assert.rejects(deliver({ ...stale, final }, server.put), { code: "stale" });
  assert.deepEqual([server.draft.answer, server.answer], [{ marks: 2 }, undefined]);
});

test("a draft that the server passed over is sent again", async () => {
  const server = new Server();
  const parcel = server.open("a");
  await deliver({ ...parcel, revision: 5 }, server.put);
  await deliver({ ...parcel, revision: 2, draft: { marks: 1 } }, server.put);
  assert.deepEqual(server.draft.answer, { marks: 1 });
});

test("a long log arrives whole, in batches, before the answer", async () => {
  const server = new Server();
  const log = Array.from({ length: 4500 }, (_, n) => ({ page: "a", n, t: 0, type: "seek" }));
  const parcel = { ...server.open("a"), revision: 1, log, final: { key: "k", answer: "done" } };
  assert.deepEqual(await deliver(parcel, server.put), { turn: 2 });
  assert.deepEqual(server.events, [...log.keys()]);
});

test("an edit made while a draft is on its way stays unsaved", async () => {
  const server = new Server();
  const parcel = { ...server.open("a"), revision: 1, draft: { marks: 1 } };
  const sending = deliver(parcel, server.put);
  Object.assign(parcel, { revision: 2, draft: { marks: 2 } });
  parcel.log.push({ page: "a", n: 0, t: 1, type: "create" });
  await sending;
  assert.deepEqual([hasUnsavedWork(parcel), parcel.log.length], [true, 1]);
});

test("a fingerprint ignores the order of keys, and nothing else", () => {
  assert.equal(
    fingerprint({ a: [{ x: 1, y: 2 }], b: 1 }),
    fingerprint({ b: 1, a: [{ y: 2, x: 1 }] }),
  );
  assert.notEqual(fingerprint([1, 2]), fingerprint([2, 1]));
});

test("the stopwatch counts only while it runs, on top of earlier page loads", () => {
  let now = 100;
  const stopwatch = new Stopwatch(7, () => now);
  for (const [running, seconds] of [
    [true, 2],
    [false, 60],
    [true, 1],
  ] as const) {
    stopwatch.run(running);
    now += seconds;
  }
  stopwatch.catchUp(4);
  assert.equal(stopwatch.seconds, 10);
});

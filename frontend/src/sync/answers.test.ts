import assert from "node:assert/strict";
import { test } from "node:test";
import { seeded } from "../shared/seeded";
import { Answers } from "./answers";
import type { DeviceStorage } from "./device-storage";
import { fingerprint, stateIn } from "./screen-work";
import { FakeServer, fakeClock, newDevice, randomLine } from "./test-support";

const marksIn = (draft: unknown) => (draft as { marks?: number[] } | undefined)?.marks ?? [];

/** Does with `Answers` what the participant's page does. */
class Tab {
  readonly answers: Answers;
  readonly refusals: string[] = [];
  private readonly life = new AbortController();

  constructor(readonly device: DeviceStorage) {
    const { signal } = this.life;
    const answers: Answers = new Answers(
      "key",
      device,
      {
        onChange: () => {},
        onSentForOtherTab: () => answers.report(0),
        onAccepted: (next) => answers.begin(next),
        onRefused: (refusal) => {
          this.refusals.push(refusal.code);
          const state = stateIn(refusal);
          if (state) answers.begin(state);
        },
      },
      signal,
    );
    this.answers = answers;
    answers.join("/join/", {}, { signal }).then(
      (state) => signal.aborted || answers.begin(state),
      () => {},
    );
  }

  get marks(): number[] {
    return marksIn(this.answers.work?.draft);
  }

  get offered(): number[] {
    return marksIn(this.answers.offer?.content.draft);
  }

  mark(number: number): void {
    this.answers.log("create", {}, 0);
    this.answers.edit({ marks: [...this.marks, number] }, 0);
  }

  submit(answer: unknown = { marks: this.marks }): void {
    this.answers.log("submit", {}, 0);
    this.answers.submit(answer, 0);
  }

  close(): void {
    this.life.abort();
  }
}

async function twoTabs(t: Parameters<typeof fakeClock>[0], shared = true) {
  const [wait, server, device] = [fakeClock(t), new FakeServer(), newDevice()];
  const [a, b] = [new Tab(device), new Tab(shared ? device : newDevice())];
  await wait(100);
  return { wait, server, a, b };
}

test("an answer left by a closed tab is sent by the tab that is still open", async (t) => {
  const { wait, server, a, b } = await twoTabs(t);
  server.line = () => "down";
  a.mark(1);
  a.submit();
  await wait(100);
  a.close();
  server.line = () => "up";
  await wait(10_000);
  assert.deepEqual(server.answers[0]?.answer, { marks: [1] });
  assert.deepEqual([b.answers.work?.turn, b.device.names("")], [1, []]);
});

test("a tab that only looked does not block the tab that works", async (t) => {
  const { wait, server, a, b } = await twoTabs(t);
  for (const number of [1, 2]) {
    b.answers.report(0);
    await wait(100);
    a.mark(number);
    await wait(1000);
  }
  assert.deepEqual([server.draft?.answer, a.refusals], [{ marks: [1, 2] }, []]);
});

test("an edit is not lost behind an older one that another tab has delivered", async (t) => {
  const { wait, server, a, b } = await twoTabs(t);
  for (let look = 0; look < 20; look++) b.answers.report(0);
  await wait(100);
  a.mark(1);
  b.answers.report(0);
  await wait(200);
  b.close();
  a.mark(2);
  await wait(1000);
  assert.ok([...marksIn(server.draft?.answer), ...a.offered].includes(2));
});

test("overtaken work is offered after a reload too, and so is what it then displaces", async (t) => {
  const { wait, server, a, b } = await twoTabs(t, false);
  b.mark(2);
  await wait(1000);
  a.mark(1);
  a.submit();
  await wait(1000);
  a.close();
  const { answers } = new Tab(a.device);
  await wait(100);
  assert.deepEqual([answers.work?.draft, server.answers], [{ marks: [2] }, []]);
  assert.ok(answers.offer);
  answers.take(answers.offer, 0);
  await wait(1000);
  assert.deepEqual(server.draft?.answer, { marks: [1] });
  assert.deepEqual(answers.offer.content.draft, { marks: [2] });
  answers.decline(answers.offer);
  assert.deepEqual(a.device.names(""), []);
});

test("a faulty answer left by a closed tab is saved as a draft", async (t) => {
  const { wait, server, a } = await twoTabs(t);
  a.mark(1);
  a.submit("faulty");
  a.close();
  await wait(10_000);
  assert.deepEqual([server.draft?.answer, server.answers], [{ marks: [1] }, []]);
});

test("a long log arrives whole, in batches, before the answer", async (t) => {
  const { wait, server, a } = await twoTabs(t);
  a.device.write = () => {};
  for (let n = 0; n < 4500; n++) a.answers.log("seek", {}, 0);
  a.submit();
  await wait(1000);
  const numbers = server.log.map(({ n }) => n);
  assert.deepEqual([numbers, server.answers.length], [[...Array(4501).keys()], 1]);
});

test("an edit made while a draft is on its way stays unsaved", async (t) => {
  const { wait, server, a } = await twoTabs(t);
  a.mark(1);
  await wait(405);
  a.mark(2);
  await wait(100);
  assert.deepEqual([server.draft?.answer, a.answers.saveState], [{ marks: [1] }, "saving"]);
  await wait(1000);
  assert.deepEqual([server.draft?.answer, a.answers.saveState], [{ marks: [1, 2] }, "saved"]);
});

test("an answer kept by the first release arrives", async (t) => {
  const [wait, server] = [fakeClock(t), new FakeServer()];
  const kept = `{"turn":0,"page":"p","revision":3,"base":0,"known":"{}","elapsed":4.5,
    "draft":{"marks":[1]},"log":[],"final":{"key":"k","answer":{"marks":[1]}}}`;
  const tab = new Tab(newDevice(new Map([["earmark:unsent:key:p", kept]])));
  await wait(1000);
  assert.deepEqual([server.answers[0]?.answer, tab.answers.work?.turn], [{ marks: [1] }, 1]);
});

test("the next user of a computer delivers what the last one left", async (t) => {
  const { wait, server, a, b } = await twoTabs(t);
  a.mark(1);
  for (const tab of [a, b]) tab.close();
  Answers.sendLeftByOthers(a.device, "another key");
  await wait(1000);
  assert.deepEqual([server.draft?.answer, a.device.names("")], [{ marks: [1] }, []]);
});

test("a fingerprint ignores the order of keys, and nothing else", () => {
  assert.equal(
    fingerprint({ a: [{ x: 1, y: 2 }], b: 1 }),
    fingerprint({ b: 1, a: [{ y: 2, x: 1 }] }),
  );
  assert.notEqual(fingerprint([1, 2]), fingerprint([2, 1]));
});

test("through random edits, outages, reloads and tabs, all is stored or offered back", async (t) => {
  const wait = fakeClock(t);
  for (let seed = 1; seed <= 150; seed++) {
    const random = seeded(seed * 7919);
    const pick = <T>(items: readonly T[]) => items[Math.floor(random() * items.length)] as T;
    const [server, laptop, phone] = [new FakeServer(), newDevice(), newDevice()];
    const tabs = [laptop, laptop, laptop, phone].map((device) => new Tab(device));
    const turnOf: number[] = [];
    server.latency = () => pick([5, 5, 50, 700]);
    for (let step = 0; step < 40; step++) {
      const at = Math.floor(random() * tabs.length);
      const tab = tabs[at] as Tab;
      const { work } = tab.answers;
      const act = pick(["mark", "mark", "mark", "submit", "look", "reload", "line", "wait"]);
      if (act === "mark" && work && !work.final) tab.mark(turnOf.push(work.turn) - 1);
      if (act === "submit" && random() < 0.5) tab.submit();
      if (act === "look") tab.answers.report(0);
      if (act === "reload") {
        tab.close();
        tabs[at] = new Tab(tab.device);
      }
      if (act === "line") server.line = randomLine(pick);
      await wait(act === "wait" ? 6000 : pick([1, 100, 450]));
    }

    // One tab a device stays open, and nobody touches it.
    for (const tab of tabs.splice(0, 2)) tab.close();
    server.line = () => "up";
    await wait(60_000);
    const open = tabs.filter(({ answers }) => answers.work);
    for (const tab of tabs) tab.close();
    for (const { answers, device } of open) {
      assert.deepEqual([answers.saveState, device.names("earmark:unsent")], ["saved", []]);
    }

    const reopened = [new Tab(laptop), new Tab(phone)];
    await wait(60_000);
    const within = new Set(marksIn(server.draft?.answer));
    for (const tab of reopened) {
      for (let offer = tab.answers.offer; offer; offer = tab.answers.offer) {
        for (const mark of tab.offered) within.add(mark);
        tab.answers.decline(offer);
      }
      tab.close();
    }
    // Once a screen has been answered, the log is the only place for rival work.
    const stored = [...server.answers, ...server.log].flatMap(({ answer }) => marksIn(answer));
    const lost = [...turnOf.keys()].filter((mark) =>
      turnOf[mark] === server.state.turn ? !within.has(mark) : !stored.includes(mark),
    );
    assert.deepEqual(lost, [], `seed ${seed}`);
  }
});

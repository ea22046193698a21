import assert from "node:assert/strict";
import { test } from "node:test";
import { seeded } from "../shared/seeded";
import { Labels } from "./labels";
import { FakeServer, fakeClock, newDevice, randomLine } from "./test-support";

const SPAN = { onset: 1, offset: 2 };

function openTab(server: FakeServer, device = newDevice()) {
  const told: string[] = [];
  const listener = {
    onChange: () => {},
    onChangedElsewhere: (region: string) => told.push(region),
    onRefused: ({ code }: { code: string }) => told.push(code),
  };
  const life = new AbortController();
  const labels = new Labels("/api/", server.regions, listener, life.signal, device);
  labels.flush();
  return { labels, device, told, close: () => life.abort() };
}

test("labels left by a closed page are sent in order, each replacing the last", async (t) => {
  const [wait, server] = [fakeClock(t), new FakeServer()];
  const first = openTab(server);
  for (const verdict of ["target", "none", "other"] as const) {
    first.labels.write("a", verdict, SPAN, 0);
  }
  first.close();
  const { labels, device, told } = openTab(server, first.device);
  assert.equal(labels.regions.get("a")?.verdict, "other");
  await wait(100);
  assert.deepEqual([server.labels.length, server.regions[0]?.verdict], [3, "other"]);
  assert.deepEqual([device.names(""), told], [[], []]);
});

test("a label kept by the first release arrives", async (t) => {
  const [wait, server] = [fakeClock(t), new FakeServer()];
  const kept = `[1700000000000,{"key":"k","region":"a","replaces":null,"verdict":"target",
    "onset":1,"offset":2,"at":0}]`;
  openTab(server, newDevice(new Map([["earmark-search:/api/:label:k", kept]])));
  await wait(100);
  assert.equal(server.regions[0]?.verdict, "target");
});

test("a label that the server refuses does not hold up the others", async (t) => {
  const [wait, server] = [fakeClock(t), new FakeServer()];
  const { labels, told } = openTab(server);
  labels.write("a", "target", SPAN, 0);
  labels.write("bad", "target", { onset: 2, offset: 1 }, 0);
  labels.write("b", "target", SPAN, 0);
  await wait(1000);
  assert.equal(server.regions.length, 2);
  assert.deepEqual([...labels.regions.keys(), ...told], ["a", "b", "bad", "invalid"]);
});

test("labels wait, and the reason is told, while the login has ended", async (t) => {
  const [wait, server] = [fakeClock(t), new FakeServer()];
  const { labels, told } = openTab(server);
  server.line = () => "logged out";
  labels.write("a", "target", SPAN, 0);
  await wait(100);
  server.line = () => "up";
  await wait(1000);
  assert.deepEqual([told, server.regions.length], [["not_authenticated"], 1]);
});

test("a state that was asked for before a label does not undo it", async (t) => {
  const [wait, server] = [fakeClock(t), new FakeServer()];
  const { labels } = openTab(server);
  const { version } = labels;
  labels.write("a", "target", SPAN, 0);
  await wait(100);
  labels.refresh([], version);
  assert.equal(labels.regions.size, 1);
});

test("in one browser the earlier answer stands, and the later can be given again", async (t) => {
  const [wait, server] = [fakeClock(t), new FakeServer()];
  const first = openTab(server);
  const second = openTab(server, first.device);
  first.labels.write("a", "target", SPAN, 0);
  first.close();
  await wait(100);
  second.labels.write("a", "other", SPAN, 0);
  await wait(100);
  assert.deepEqual([server.regions[0]?.verdict, second.told], ["target", ["a"]]);

  second.close();
  const { labels, device } = openTab(server, first.device);
  for (const label of labels.overruled) labels.resolve(label, true, 0);
  await wait(100);
  assert.deepEqual([server.regions[0]?.verdict, device.names("")], ["other", []]);
});

test("through random labels, outages, reloads and tabs, all is stored or offered back", async (t) => {
  const wait = fakeClock(t);
  for (let seed = 1; seed <= 150; seed++) {
    const random = seeded(seed * 7919);
    const pick = <T>(items: readonly T[]) => items[Math.floor(random() * items.length)] as T;
    const [server, laptop, phone] = [new FakeServer(), newDevice(), newDevice()];
    const tabs = [laptop, laptop, laptop, phone].map((device) => openTab(server, device));
    // Answers that the person has not themselves changed since.
    const meant = new Set<string | undefined>();
    server.latency = () => pick([5, 5, 50, 700]);
    for (let step = 0; step < 40; step++) {
      const tab = pick(tabs);
      const act = pick(["label", "label", "label", "reload", "line", "wait"]);
      if (act === "label") {
        const region = pick(["a", "b", "c"]);
        meant.delete(tab.labels.regions.get(region)?.key);
        tab.labels.write(region, pick(["target", "other"]), { onset: step, offset: 99 }, 0);
        meant.add(tab.labels.regions.get(region)?.key);
      }
      if (act === "reload") {
        tab.close();
        tabs[tabs.indexOf(tab)] = openTab(server, tab.device);
      }
      if (act === "line") server.line = randomLine(pick);
      await wait(act === "wait" ? 6000 : pick([1, 100, 450]));
    }

    for (const tab of tabs.splice(0, 2)) tab.close();
    server.line = () => "up";
    await wait(60_000);
    for (const { key } of server.regions) meant.delete(key);
    for (const { labels, close } of tabs) {
      for (const { key } of labels.overruled) meant.delete(key);
      assert.equal(labels.saveState, "saved");
      close();
    }
    assert.deepEqual([...meant], [], `seed ${seed}`);
  }
});

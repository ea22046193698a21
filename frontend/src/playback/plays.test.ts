import assert from "node:assert/strict";
import { test } from "node:test";
import { seeded } from "../shared/seeded";
import { Plays } from "./plays";

function play(plays: Plays, from: number, to: number) {
  const open = plays.firstOpen(from, to);
  if (open) {
    plays.start(open[0]);
    plays.reach(open[1]);
  }
  return open;
}

test("a part of a play uses up that part alone", () => {
  const plays = new Plays(2, 10, "a");
  play(plays, 3, 4);
  assert.deepEqual(play(plays, 0, 10), [0, 10]);
  assert.deepEqual([plays.used, plays.left, plays.usedUp], [1.1, 0.9, [[3, 4]]]);
  assert.equal(play(plays, 3.2, 3.8), undefined);
  assert.deepEqual(play(plays, 0, 10), [0, 3]);
  assert.deepEqual(play(plays, 3, 10), [4, 10]);
  assert.deepEqual([plays.used, plays.left], [2, 0]);
});

test("an older tally takes nothing back", () => {
  const [first, second] = [new Plays(1, 10, "a"), new Plays(1, 10, "b")];
  play(first, 0, 2);
  const older = structuredClone(first.tally);
  play(first, 2, 5);
  for (const tally of [first.tally, older, first.tally]) second.merge(structuredClone(tally));
  assert.deepEqual(second.firstOpen(0, 10), [5, 10]);
});

test("whatever two tabs do, every moment can be heard exactly as often as allowed", () => {
  const random = seeded(1);
  for (let round = 0; round < 200; round++) {
    const allowed = 1 + (round % 4);
    const tabs = [new Plays(allowed, 20, "a"), new Plays(allowed, 20, "b")];
    const counts = new Array<number>(20).fill(0);
    for (let go = 0; go < 12 || tabs.every((tab) => tab.left > 0); go++) {
      const [tab, other] = (random() < 0.5 ? tabs : [...tabs].reverse()) as [Plays, Plays];
      tab.merge(structuredClone(other.tally));
      const from = go < 12 ? Math.floor(20 * random()) : 0;
      const to = go < 12 ? from + Math.ceil((20 - from) * random()) : 20;
      const [start, end] = play(tab, from, to) ?? [0, 0];
      for (let second = start; second < end; second++) counts[second] = (counts[second] ?? 0) + 1;
    }
    assert.deepEqual(counts, new Array(20).fill(allowed));
  }
});

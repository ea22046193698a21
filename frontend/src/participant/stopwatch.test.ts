import assert from "node:assert/strict";
import { test } from "node:test";
import { Stopwatch } from "./stopwatch";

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

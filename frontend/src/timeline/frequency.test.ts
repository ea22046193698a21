import assert from "node:assert/strict";
import { test } from "node:test";
import { type FrequencyAxis, hertzAt, shareOf } from "./frequency";

// tests/audio/test_frequency_axis.py has the same cases.
const HALFWAY: [FrequencyAxis, number][] = [
  [{ low_hz: 0, high_hz: 5600, scale: "mel" }, 1400],
  [{ low_hz: 20000, high_hz: 120000, scale: "linear" }, 70000],
  [{ low_hz: 100, high_hz: 10000, scale: "log" }, 1000],
];

test("hertz and height convert both ways on every scale", () => {
  for (const [axis, middle] of HALFWAY) {
    for (const [index, hertz] of [axis.low_hz, middle, axis.high_hz].entries()) {
      assert.ok(Math.abs(shareOf(axis, hertz) - index / 2) < 1e-9, axis.scale);
      assert.ok(Math.abs(hertzAt(axis, index / 2) - hertz) < 1e-6, axis.scale);
    }
  }
});

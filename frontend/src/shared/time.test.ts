import assert from "node:assert/strict";
import { test } from "node:test";
import { formatTime } from "./time";

test("rounding carries into minutes and hours", () => {
  assert.equal(formatTime(3.254), "0:03.25");
  assert.equal(formatTime(59.999), "1:00.00");
  assert.equal(formatTime(3599.6, 0), "1:00:00");
  assert.equal(formatTime(3723.05, 1), "1:02:03.1");
  assert.equal(formatTime(-1, 0), "0:00");
});

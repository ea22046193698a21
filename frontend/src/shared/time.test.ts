import assert from "node:assert/strict";
import { test } from "node:test";
import { formatTime, parseTime } from "./time";

test("rounding carries into minutes and hours", () => {
  assert.equal(formatTime(3.254), "0:03.25");
  assert.equal(formatTime(59.999), "1:00.00");
  assert.equal(formatTime(3599.6, 0), "1:00:00");
  assert.equal(formatTime(3723.05, 1), "1:02:03.1");
  assert.equal(formatTime(-1, 0), "0:00");
});

test("times as people type them", () => {
  for (const typed of [
    "7.25",
    " 7,250",
    "0:07.25",
    "0:7,25",
    "٧٫٢٥",
    "\u200f۰:۰۷.۲۵",
    "０：０７．２５",
    "७.२५",
  ]) {
    assert.equal(parseTime(typed), 7.25, typed);
  }
  assert.equal(parseTime(formatTime(3723.5)), 3723.5);
  for (const typed of ["", "-1", "0:75", "1:2:3:4", "1.5:00", ":", "1e3", "soon"]) {
    assert.ok(Number.isNaN(parseTime(typed)), typed);
  }
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { parseNumber } from "./number";
import { translator } from "./text";

test("a value is put in as it is, once", () => {
  const text = translator({ greeting: "{a} and {b}, {constructor}" });
  assert.equal(text("greeting", { a: "{b} $&", b: 0 }), "{b} $& and 0, {constructor}");
});

test("numbers as people type them", () => {
  const typed = {
    " 25 ": 25,
    "1,5": 1.5,
    "1.5": 1.5,
    "−3": -3,
    "２５": 25,
    ".5": 0.5,
    "٢٩": 29,
    "۱٫۵": 1.5,
    "১০": 10,
    "0,125": 0.125,
  };
  for (const [entry, value] of Object.entries(typed)) assert.equal(parseNumber(entry), value);
  for (const entry of ["", "ten", "1,000", "١٬٠٠٠", "1 000", "1.2.3", "1e3", "0x10", "25 years"]) {
    assert.ok(Number.isNaN(parseNumber(entry)), entry);
  }
});

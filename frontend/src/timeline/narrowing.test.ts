import assert from "node:assert/strict";
import { test } from "node:test";
import { narrowed } from "./narrowing";

test("a mark one column wide survives at its place, on a dark ground or a pale one", () => {
  const [width, height, columns] = [200, 2, 30];
  for (const [ground, ink] of [
    [20, 200],
    [240, 60],
  ] as const) {
    for (let x = 0; x < width; x++) {
      const data = new Uint8ClampedArray(4 * width * height).fill(ground);
      data.fill(ink, 4 * (width + x), 4 * (width + x + 1));
      const reds = narrowed({ data, width, height }, columns).filter((_, at) => at % 4 === 0);
      assert.equal(reds.filter((red) => red !== ground).length, 1);
      assert.ok(Math.abs(reds.indexOf(ink) - columns - (x * columns) / width) <= 1);
    }
  }
});

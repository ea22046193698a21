import assert from "node:assert/strict";
import { test } from "node:test";
import { seeded } from "../shared/seeded";
import { toMillisecond } from "../shared/time";
import { bandBetween, heightsOf, lifted, parseHertz, withSide } from "./band";
import type { FrequencyAxis } from "./frequency";
import { dragged, FINEST_SECONDS, spanBetween } from "./geometry";

const SPAN = { onset: 1, offset: 2 };
const MEL: FrequencyAxis = { low_hz: 0, high_hz: 16000, scale: "mel" };
const AXES: FrequencyAxis[] = [
  MEL,
  { low_hz: 10, high_hz: 120, scale: "log" },
  { low_hz: 15000, high_hz: 250000, scale: "linear" },
];

test("no drag makes a band that is empty or outside the picture", () => {
  const random = seeded(7);
  const anywhere = () => 3 * random() - 1;
  for (const axis of AXES) {
    for (let i = 0; i < 2000; i++) {
      const box = { ...SPAN, ...bandBetween(anywhere(), anywhere(), axis) };
      const grips = ["body", "low_hz", "high_hz"] as const;
      const [moved, low, high] = grips.map((grip) => lifted(box, grip, anywhere(), axis));
      for (const { low_hz, high_hz } of [box, moved, low, high] as (typeof box)[]) {
        assert.ok(axis.low_hz <= low_hz && low_hz < high_hz && high_hz <= axis.high_hz);
      }
      assert.deepEqual([low?.high_hz, high?.low_hz], [box.high_hz, box.low_hz]);
      const [before, after] = [box, { ...SPAN, ...moved }].map((one) => {
        const [bottom, top] = heightsOf(one, axis);
        return top - bottom;
      });
      assert.ok(Math.abs((before as number) - (after as number)) < 0.006);
    }
  }
});

test("typing two frequencies, in either order, gives just those", () => {
  const random = seeded(8);
  const anyBand = () => bandBetween(random(), random(), MEL);
  for (let i = 0; i < 2000; i++) {
    const wanted = anyBand();
    let band = anyBand();
    const sides = ["low_hz", "high_hz"] as const;
    for (const side of i % 2 ? sides : [...sides].reverse()) {
      band = withSide({ ...SPAN, ...band }, side, wanted[side], MEL) ?? assert.fail();
    }
    assert.deepEqual(band, wanted);
  }
  for (const hertz of [-1, 16000, 16001, Number.NaN]) {
    assert.equal(withSide(SPAN, "low_hz", hertz, MEL), undefined);
  }
});

test("frequencies are read as people type them", () => {
  for (const typed of ["4500", " 4500 Hz", "4.5k", "4,5 kHz", "٤٥٠٠"]) {
    assert.equal(parseHertz(typed), 4500);
  }
  for (const typed of ["", "k", "4,500", "high"]) assert.ok(Number.isNaN(parseHertz(typed)));
});

test("a call of a few milliseconds keeps a length, however it is dragged", () => {
  const random = seeded(9);
  for (let i = 0; i < 2000; i++) {
    const at = 0.03 * random();
    const call = spanBetween(at, at + 0.004 * random(), 1, FINEST_SECONDS);
    assert.ok(call.offset - call.onset < 0.0041);
    for (const grip of ["onset", "offset"] as const) {
      const { onset, offset } = dragged(call, grip, random() - 0.5, 1);
      assert.ok(onset >= 0 && toMillisecond(onset) < toMillisecond(offset));
    }
  }
});

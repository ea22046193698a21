import assert from "node:assert/strict";
import { test } from "node:test";
import { seeded } from "../shared/seeded";
import { loggedSpan, toMillisecond } from "../shared/time";
import { axisStep, columnsOf, dragged, placeBars, spanBetween, withEdge } from "./geometry";
import { chordOf } from "./keys";
import { Viewport } from "./viewport";

test("typing a start and an end, in either order, gives just those times", () => {
  const random = seeded(5);
  const anySpan = () => {
    const onset = Math.floor(900 * random()) / 100;
    return { onset, offset: onset + Math.ceil(1 + 98 * random()) / 100 };
  };
  for (let i = 0; i < 2000; i++) {
    const wanted = anySpan();
    let span = anySpan();
    for (const edge of i % 2 ? (["onset", "offset"] as const) : (["offset", "onset"] as const)) {
      span = withEdge(span, edge, wanted[edge], 10);
    }
    assert.deepEqual(loggedSpan(span), loggedSpan(wanted));
  }
});

test("a click shows at its own time and height, however far the view is zoomed", () => {
  const peaks = Array.from({ length: 1000 }, (_, i) => (i === 640 ? 0.5 : 0.05));
  const tiles = [
    { onset: 0, offset: 5, peaks: peaks.slice(0, 500) },
    { onset: 5, offset: 10, peaks: peaks.slice(500) },
  ];
  for (const [onset, offset] of [
    [0, 10],
    [4.5, 7],
    [6.3, 6.5],
  ] as const) {
    const columns = [...columnsOf(tiles, { onset, offset }, 300)];
    const column = (offset - onset) / 300;
    const highest = Math.max(...columns);
    const seconds = onset + (columns.indexOf(highest) + 0.5) * column;
    assert.ok(Math.abs(seconds - 6.405) <= column && highest > 0.9, `${seconds} ${highest}`);
    assert.ok(Math.abs(Math.min(...columns) - 0.1) < 1e-6);
  }
});

test("the view follows the playhead until the person scrolls away", () => {
  const view = new Viewport(100, [100, 10], 10);
  view.follow(9.5);
  assert.equal(view.onset, 6.5);
  view.moveTo(50);
  view.follow(10);
  assert.equal(view.onset, 50);
  view.follow(10, true);
  assert.equal(view.onset, 7);
});

test("no drag makes a region that is empty or outside the recording", () => {
  const random = seeded(3);
  for (let i = 0; i < 5000; i++) {
    const duration = 0.5 + 10 * random();
    const anywhere = () => (3 * random() - 1) * duration;
    const drawn = spanBetween(anywhere(), anywhere(), duration);
    const moved = dragged(drawn, "body", anywhere(), duration);
    assert.ok(Math.abs(moved.offset - moved.onset - (drawn.offset - drawn.onset)) < 1e-9);
    const resized = (["onset", "offset"] as const).map((grip) =>
      dragged(drawn, grip, anywhere(), duration),
    );
    for (const span of [drawn, moved, ...resized]) {
      const [onset, offset] = [toMillisecond(span.onset), toMillisecond(span.offset)];
      assert.ok(onset >= 0 && onset < offset && offset <= duration, JSON.stringify(span));
    }
  }
});

test("bars in one lane never overlap, nor do their captions", () => {
  const random = seeded(4);
  for (let round = 0; round < 300; round++) {
    const bars = Array.from({ length: 1 + Math.floor(30 * random()) }, () => {
      const left = 340 * random();
      return { left, right: left + (350 - left) * random() ** 4, captionWidth: 30 + 90 * random() };
    });
    const drawn = placeBars(bars, 350).map(({ lane, caption }, i) => {
      const { left, right, captionWidth } = bars[i] as (typeof bars)[0];
      const from = caption === "before" ? left - captionWidth : left;
      return { lane, from, to: caption === "after" ? right + captionWidth : right };
    });
    for (const a of drawn) {
      assert.ok(a.from >= 0 && a.to <= 350);
      for (const b of drawn)
        assert.ok(a === b || a.lane !== b.lane || a.to <= b.from || b.to <= a.from);
    }
  }
});

test("bars that do not overlap share a lane", () => {
  const bars = [200, 0, 50].map((left) => ({ left, right: left + 100, captionWidth: 60 }));
  assert.deepEqual(
    placeBars(bars, 1000).map(({ lane }) => lane),
    [0, 0, 1],
  );
});

test("the axis has room for its labels", () => {
  assert.deepEqual(
    [118, 34, 1888, 1180 / 7200].map((scale) => axisStep(scale, 10)),
    [1, 2, 0.05, 600],
  );
  assert.equal(axisStep(350 / 604_800, 604_800), 64 * 3600);
});

test("keys are the same on other keyboard layouts", () => {
  const plain = { ctrlKey: false, metaKey: false, shiftKey: false, altKey: false };
  const chord = (key: string, code: string, held = {}) => chordOf({ ...plain, key, code, ...held });
  assert.equal(chord("é", "Digit2"), "2");
  assert.equal(chord("2", "Digit2", { shiftKey: true }), "2");
  assert.equal(chord("m", "Semicolon"), "m");
  assert.equal(chord("ь", "KeyM"), "m");
  assert.equal(chord("+", "Equal", { shiftKey: true }), "+");
  assert.equal(chord("Z", "KeyZ", { metaKey: true, shiftKey: true }), "mod+shift+z");
  assert.equal(chord("ArrowLeft", "ArrowLeft", { altKey: true }), "alt+arrowleft");
});

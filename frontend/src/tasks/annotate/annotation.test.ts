import assert from "node:assert/strict";
import { test } from "node:test";
import { seeded } from "../../shared/seeded";
import { Annotation } from "./annotation";
import { type Heard, shareHeard, withSpan } from "./heard";

function blank(edits: string[] = []): Annotation {
  return new Annotation([], 0, { onEdit: (type) => edits.push(type), onSelect: () => {} });
}

test("undo walks back through every state, and redo forward again", () => {
  const random = seeded(1);
  const annotation = blank();
  const states = [annotation.regions];
  for (let i = 0; i < 200; i++) {
    const some = annotation.regions[Math.floor(random() * annotation.regions.length)];
    const [choice, onset] = [random(), 9 * random()];
    if (!some || choice < 0.4) annotation.create({ onset, offset: onset + 1 }, null);
    else if (choice < 0.6) annotation.remove(some);
    else if (choice < 0.8) annotation.update("label", some.id, { label: `label ${i}` });
    else annotation.update("move", some.id, { onset, offset: onset + 1 });
    states.push(annotation.regions);
  }
  for (const state of [...states].reverse()) {
    assert.deepEqual(annotation.regions, state);
    annotation.undo();
  }
  for (const state of states) {
    assert.deepEqual(annotation.regions, state);
    annotation.redo();
  }
});

test("an edit that changes nothing is no edit, and a new one ends redo", () => {
  const edits: string[] = [];
  const annotation = blank(edits);
  annotation.create({ onset: 1, offset: 2 }, "dog");
  annotation.update("label", 1, { label: "dog" });
  annotation.update("move", 1, { onset: 1.0001 });
  annotation.undo();
  annotation.create({ onset: 3, offset: 4 }, null);
  assert.deepEqual(edits, ["create", "undo", "create"]);
  assert.equal(annotation.canRedo, false);
  assert.equal(annotation.selected?.id, 2);
});

test("selection goes round in order of time", () => {
  const annotation = blank();
  for (const onset of [5, 1, 3]) annotation.create({ onset, offset: 9 }, null);
  annotation.select(undefined);
  const visited = ([-1, 1, 1, -1, -1] as const).map((step) => {
    annotation.selectNeighbour(step);
    return annotation.selected?.onset;
  });
  assert.deepEqual(visited, [5, 1, 3, 1, 5]);
});

test("the share heard equals a count of the moments played", () => {
  const random = seeded(2);
  const played = new Set<number>();
  let heard: Heard = [];
  for (let i = 0; i < 60; i++) {
    const start = Math.floor(950 * random());
    const end = start + Math.floor(50 * random());
    for (let moment = start; moment < end; moment++) played.add(moment);
    heard = withSpan(heard, start / 100, end / 100);
    assert.equal(shareHeard(heard, 10), played.size / 1000);
  }
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { matcher } from "./matching";
import { MOST_RECENT, type Use, withUse } from "./recent";

const find = matcher({
  label_groups: [{ text: "Animals" }, { text: "Birds", group: 0 }],
  labels: [
    { value: "hotdog", text: "Hot-dog stand" },
    { value: "growl", text: "Growl", group: 0, definition: "A dog’s low warning." },
    { value: "bark", text: "Dog bark", group: 0 },
    { value: "dog", text: "Dog", group: 0 },
    { value: "gretit1", text: "Mésange charbonnière", group: 1 },
    { value: "tram", text: "Straßenbahn" },
    { value: "gull", text: "Sølvmåge", group: 1 },
    { value: "crow", text: "カラス", definition: "大きな黒い鳥" },
    { value: "unknown", text: "?" },
  ],
});
const values = (typed: string) => find(typed).map(({ value }) => value);

test("a name comes before a part of one, and that before a definition", () => {
  assert.deepEqual(values("dog"), ["dog", "bark", "hotdog", "growl"]);
});

test("case, accents, punctuation and the order of words make no difference", () => {
  assert.deepEqual(values("CHARBONNIERE, mes"), ["gretit1"]);
  assert.deepEqual(values("strassen"), ["tram"]);
  assert.deepEqual(values("solvmage"), ["gull"]);
  assert.deepEqual(values("dogs low"), ["growl"]);
});

test("codes, groups and texts without spaces are found, and every word must be", () => {
  assert.deepEqual(values("gretit"), ["gretit1"]);
  assert.deepEqual(values("birds").sort(), ["gretit1", "gull"]);
  assert.deepEqual(values("黒い"), ["crow"]);
  assert.deepEqual(values("?"), ["unknown"]);
  assert.deepEqual(values("dog birds"), []);
});

test("a recent label keeps its key until it is the longest unused", () => {
  const labels = [..."abcdefghijkl"].slice(0, MOST_RECENT);
  const uses = [...labels, "a", "new"].reduce(withUse, [] as Use[]);
  assert.deepEqual(
    uses.map(({ value }) => value),
    ["a", "new", ...labels.slice(2)],
  );
});

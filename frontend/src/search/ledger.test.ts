import assert from "node:assert/strict";
import { test } from "node:test";
import { Ledger } from "./ledger";
import type { Label } from "./types";

const SPAN = { onset: 1, offset: 2 };

function shelf() {
  const items = new Map<string, string>();
  return {
    items,
    durable: true,
    read: (name: string) => items.get(name),
    write: (name: string, value: string) => void items.set(name, value),
    remove: (name: string) => void items.delete(name),
    names: () => [...items.keys()].reverse(),
  };
}

/** Stands in for the server; `refuses` gives the code with which it turns a batch down. */
function serve(refuses: (labels: Label[]) => string | false = () => false): Label[] {
  const stored: Label[] = [];
  globalThis.fetch = async (_url, options) => {
    const { labels } = JSON.parse(String(options?.body)) as { labels: Label[] };
    const code = refuses(labels);
    if (code) return Response.json({ code, detail: code }, { status: 400 });
    stored.push(...labels);
    return Response.json({ regions: [...new Map(labels.map((l) => [l.region, l])).values()] });
  };
  return stored;
}

function open(kept = shelf(), signal = new AbortController().signal) {
  const told: string[] = [];
  const listener = {
    onChange: () => {},
    onOverruled: () => told.push("overruled"),
    onRefused: ({ code }: { code: string }) => told.push(code),
  };
  return { ledger: new Ledger("/api/", [], kept, listener, signal), kept, told };
}

test("labels left by a closed page are sent in order, each replacing the last", async () => {
  const { ledger: closed, kept } = open(shelf(), AbortSignal.abort());
  for (const verdict of ["target", "none", "other"] as const) closed.write("a", verdict, SPAN, 0);
  const stored = serve();
  const { ledger, told } = open(kept);
  assert.equal(ledger.regions.get("a")?.verdict, "other");
  await ledger.flush();
  const keys = stored.map(({ key }) => key);
  assert.deepEqual(
    stored.map(({ replaces }) => replaces),
    [null, ...keys.slice(0, 2)],
  );
  assert.deepEqual([kept.items.size, told], [0, []]);
});

test("a label that the server refuses does not hold up the others", async () => {
  const stored = serve((labels) => labels.some(({ region }) => region === "bad") && "invalid");
  const { ledger, told } = open();
  for (const region of ["a", "b", "bad", "c"]) ledger.write(region, "target", SPAN, 0);
  await ledger.flush();
  assert.deepEqual(
    stored.map(({ region }) => region),
    ["a", "b", "c"],
  );
  assert.deepEqual([[...ledger.regions.keys()], told], [["a", "b", "c"], ["invalid"]]);
});

test("a state that was asked for before a label does not undo it", async () => {
  serve();
  const { ledger } = open();
  const { version } = ledger;
  ledger.write("a", "target", SPAN, 0);
  await ledger.flush();
  ledger.refresh([], version);
  assert.equal(ledger.regions.size, 1);
});

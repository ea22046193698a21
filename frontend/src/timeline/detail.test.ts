import assert from "node:assert/strict";
import { test } from "node:test";
import { seeded } from "../shared/seeded";
import { DetailTiles, tilesInView } from "./detail";

const source = { url: "/picture", duration: 10, levels: [2, 3, 4] };

test("the tiles of any view cover it, and none is asked for until they are finer", () => {
  const random = seeded(1);
  for (let round = 0; round < 500; round++) {
    const zoom = Math.floor(7 * random());
    const duration = 0.1 + 100 * random();
    const seconds = duration / 2 ** zoom;
    const onset = Math.min(1.2 * random(), 1) * (duration - seconds);
    const tiles = tilesInView({ ...source, duration }, { onset, offset: onset + seconds });
    assert.equal(tiles[0]?.level, zoom < 2 ? undefined : Math.min(zoom, 4));
    for (const { level, index } of tiles) assert.ok(index >= 0 && index < 2 ** level);
    assert.ok((tiles[0]?.onset ?? 0) <= onset + 1e-4);
    assert.ok((tiles.at(-1)?.offset ?? duration) >= onset + seconds - 1e-4);
  }
});

test("one tile is fetched at a time, a busy server is asked again, and a refusal is not", async (t) => {
  const statuses = [429, 200, 200, 404];
  const fetched = t.mock.method(globalThis, "fetch", async (url: string) => {
    return new Response(url, { status: statuses.shift() });
  });
  const tiles = new DetailTiles(source, (reply) => reply.text(), new AbortController().signal);
  const view = { onset: 2, offset: 4.5 };
  await new Promise<void>((done) => {
    const draw = () => tiles.of(view, draw).complete && done();
    draw();
    draw();
    assert.equal(fetched.mock.callCount(), 1);
  });
  const contents = tiles.of(view, () => {}).ready.map(({ content }) => content);
  assert.deepEqual(contents, ["/picture/2/0", "/picture/2/1"]);
  const closer = () => tiles.of({ onset: 2.5, offset: 3.75 }, () => {});
  assert.equal(closer().coarser.length, 2);
  await new Promise((done) => setTimeout(done, 20));
  assert.equal(closer().complete, false);
  assert.equal(fetched.mock.callCount(), 4);
});

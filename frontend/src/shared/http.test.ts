import assert from "node:assert/strict";
import { test } from "node:test";
import { call } from "./http";

test("a call that the browser forgot while the page was away is made again", async (t) => {
  const page = new EventTarget();
  globalThis.addEventListener = page.addEventListener.bind(page);
  const show = (persisted: boolean) =>
    page.dispatchEvent(Object.assign(new Event("pageshow"), { persisted }));
  const replies = [new Promise<Response>(() => {}), Promise.resolve(Response.json("stored"))];
  const fetched = t.mock.method(globalThis, "fetch", () => replies.shift());

  const reply = call("PUT", "/drafts/1/", { keepalive: true });
  show(false);
  assert.equal(fetched.mock.calls[0]?.arguments[1]?.signal?.aborted, false);
  show(true);
  assert.equal(await reply, "stored");
});

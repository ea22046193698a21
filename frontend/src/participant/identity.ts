// A person is known by a secret key, kept in this browser and in the page's address.
import { randomId } from "../shared/http";
import type { Shelf } from "./storage";

const usualKey = () => `earmark:key:${location.pathname}${location.search}`;
const usedHere = (key: string) => `earmark:used:${key}`;

function keyInAddress(): string | undefined {
  return /^#k=([\w-]{32,})$/.exec(location.hash)?.[1];
}

/**
 * The key, saved before the server hears of it. An address with a key that is new to this browser
 * may be one that somebody passed on, so `isOwnLink` asks first: two people must never become one.
 */
export async function claimKey(shelf: Shelf, isOwnLink: () => Promise<boolean>): Promise<string> {
  let linked = keyInAddress();
  if (linked && !shelf.read(usedHere(linked)) && !(await isOwnLink())) linked = undefined;
  const usual = shelf.read(usualKey());
  const key = linked ?? usual ?? randomId();
  const showKey = () => history.replaceState(history.state, "", `#k=${key}`);
  showKey();
  shelf.write(usedHere(key), "yes");
  if (!usual) shelf.write(usualKey(), key);
  addEventListener("hashchange", () => {
    if ((keyInAddress() ?? key) === key) showKey();
    else location.reload();
  });
  return key;
}

export function forgetKey(shelf: Shelf, key: string): void {
  shelf.remove(usualKey());
  shelf.remove(usedHere(key));
}

import { randomId } from "../shared/http";
import type { Shelf } from "./storage";

const slot = () => `earmark:key:${location.pathname}${location.search}`;

function keyInAddress(): string | undefined {
  return /^#k=([\w-]{32,})$/.exec(location.hash)?.[1];
}

/** The secret that names this person. It is saved before the server hears of it. */
export function claimKey(shelf: Shelf): string {
  const stored = shelf.read(slot());
  const key = keyInAddress() ?? stored ?? randomId();
  const showKey = () => history.replaceState(history.state, "", `#k=${key}`);
  showKey();
  if (!stored) shelf.write(slot(), key);
  addEventListener("hashchange", () => {
    if ((keyInAddress() ?? key) === key) showKey();
    else location.reload();
  });
  return key;
}

export function forgetKey(shelf: Shelf): void {
  shelf.remove(slot());
}

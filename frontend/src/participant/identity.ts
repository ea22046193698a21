// A person is known by a secret key, kept in this browser and in the page's address. On a shared
// computer, a newcomer's link closes the pages of those who came before.
import { randomId } from "../shared/http";
import type { DeviceStorage } from "../sync/device-storage";

/** Under the first prefix, each link's key; under the second, the link of each key that is open. */
const KEY_OF = "earmark:key:";
const OPEN = "earmark:used:";
const CLOSED = "signed-out";

const link = () => location.pathname + location.search;
const hasParameter = (name: string) => new URLSearchParams(location.search).has(name);
const isLabLink = () => hasParameter("station") || hasParameter("ticket");
/** A recruiter's frame and an experimenter's previews show one person under several links. */
const mayBeShared = () => self === top && !hasParameter("pass");

function keyInAddress(): string | undefined {
  return /^#k=([\w-]{32,})$/.exec(location.hash)?.[1];
}

/** How this page was reached: "navigate" by a link, "reload" or "back_forward". */
export function arrival(): string {
  const [entry] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  return entry?.type ?? "navigate";
}

/**
 * The key, saved before the server hears of it, or none if this page has been closed. An address
 * with a key that is not open in this browser may be somebody else's, so `isOwnLink` asks first:
 * two people must never become one.
 */
export async function claimKey(
  storage: DeviceStorage,
  isOwnLink: () => Promise<boolean>,
): Promise<string | undefined> {
  const linked = keyInAddress();
  const usual = storage.read(KEY_OF + link());
  let key = linked ?? usual;
  if (hasParameter(CLOSED)) return;
  if (!key || !isOpen(storage, key, arrival() === "back_forward")) {
    // A station's address is no secret, so it never leads back to a person.
    if (hasParameter("station") && (key || arrival() !== "navigate")) return;
    const wasClosed = usual && key === usual && storage.isShared(KEY_OF + link()) && mayBeShared();
    if (wasClosed && arrival() !== "navigate") return;
    if (linked && !(await isOwnLink())) key = linked === usual ? undefined : usual;
  }
  key ??= randomId();
  if (mayBeShared()) closeOthers(storage, key);
  storage.write(OPEN + key, link());
  if (!usual) storage.write(KEY_OF + link(), key);
  if (!hasParameter("station")) keepInAddress(key);
  return key;
}

function keepInAddress(key: string): void {
  const showKey = () => history.replaceState(history.state, "", `#k=${key}`);
  showKey();
  addEventListener("hashchange", () => {
    if (hasParameter(CLOSED)) return;
    if ((keyInAddress() ?? key) === key) showKey();
    else location.reload();
  });
}

function isOpen(storage: DeviceStorage, key: string, cameBack: boolean): boolean {
  // Where storage is blocked, whoever came meanwhile could not reach this page's mark.
  if (cameBack && isLabLink() && !storage.isShared(OPEN + key)) return false;
  return storage.read(OPEN + key) !== undefined;
}

/** A lab's link closes everybody else's pages, and any other link those of its own study. */
export function closeOthers(storage: DeviceStorage, ownKey?: string): void {
  for (const name of storage.names(OPEN)) {
    const theirs = new URL(storage.read(name) ?? "", location.origin);
    if (name === OPEN + ownKey || theirs.searchParams.has("pass")) continue;
    if (!isLabLink() && theirs.pathname !== location.pathname) continue;
    if (theirs.searchParams.has("station")) storage.remove(KEY_OF + storage.read(name));
    storage.remove(name);
  }
}

/** Calls `close` as soon as somebody else has taken over this browser. */
export function watchForNewcomer(storage: DeviceStorage, key: string, close: () => void): void {
  if (!mayBeShared()) return;
  addEventListener("storage", () => isOpen(storage, key, false) || close());
  // Back may show the page just as it was left, before any script has run.
  addEventListener("pagehide", () => document.body.toggleAttribute("hidden", true));
  addEventListener("pageshow", ({ persisted }) => {
    if (!isOpen(storage, key, persisted)) close();
    document.body.hidden = false;
  });
}

/** Leave nothing in this history entry that a reload could open. */
export function closePage(storage: DeviceStorage): void {
  for (const name of storage.names(OPEN)) if (!storage.isShared(name)) storage.remove(name);
  // Where storage is blocked, the address may hold the only copy of the key.
  if (storage.isShared(KEY_OF + link())) history.replaceState(history.state, "", `?${CLOSED}`);
}

export function forgetKey(storage: DeviceStorage, key: string): void {
  storage.remove(KEY_OF + link());
  storage.remove(OPEN + key);
}

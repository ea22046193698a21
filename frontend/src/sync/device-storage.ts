// What must outlive the page. Where cookies are blocked, so is localStorage; the tab's history
// entry then takes its place, which survives a reload though not a closed tab.

type Items = Record<string, string>;

export class DeviceStorage {
  /** Whether the last thing written will still be there after the tab is closed. */
  durable = true;

  read(name: string): string | undefined {
    return inHistory()[name] ?? unlessBlocked(() => localStorage.getItem(name)) ?? undefined;
  }

  write(name: string, value: string): void {
    this.durable = unlessBlocked(() => localStorage.setItem(name, value)) !== null;
    keepInHistory(name, this.durable ? undefined : value);
  }

  remove(name: string): void {
    unlessBlocked(() => localStorage.removeItem(name));
    keepInHistory(name, undefined);
  }

  /** Whether other tabs and history entries can see this item. */
  isShared(name: string): boolean {
    return !(name in inHistory());
  }

  names(prefix: string): string[] {
    const local = unlessBlocked(() => Object.keys(localStorage)) ?? [];
    const names = new Set([...local, ...Object.keys(inHistory())]);
    return [...names].filter((name) => name.startsWith(prefix));
  }
}

function inHistory(): Items {
  return history.state ?? {};
}

function keepInHistory(name: string, value: string | undefined): void {
  const { [name]: old, ...others } = inHistory();
  if (old === value) return;
  unlessBlocked(() => history.replaceState(value ? { ...others, [name]: value } : others, ""));
}

function unlessBlocked<T>(action: () => T): T | null {
  try {
    return action();
  } catch {
    return null;
  }
}

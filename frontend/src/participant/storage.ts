// What must outlive the page. Where cookies are blocked, so is localStorage; the tab's history
// entry then takes its place, which survives a reload though not a closed tab.

type Items = Record<string, string>;

export class Shelf {
  /** Whether the last thing written will still be there after the tab is closed. */
  durable = true;

  read(name: string): string | undefined {
    return this.items()[name];
  }

  write(name: string, value: string): void {
    this.durable = succeeds(() => localStorage.setItem(name, value));
    keepInHistory(name, this.durable ? undefined : value);
  }

  remove(name: string): void {
    succeeds(() => localStorage.removeItem(name));
    keepInHistory(name, undefined);
  }

  names(prefix: string): string[] {
    return Object.keys(this.items()).filter((name) => name.startsWith(prefix));
  }

  private items(): Items {
    const items: Items = {};
    succeeds(() => Object.assign(items, localStorage));
    return Object.assign(items, history.state);
  }
}

function keepInHistory(name: string, value: string | undefined): void {
  const { [name]: old, ...others } = (history.state ?? {}) as Items;
  if (old === value) return;
  succeeds(() => history.replaceState(value ? { ...others, [name]: value } : others, ""));
}

function succeeds(action: () => void): boolean {
  try {
    action();
    return true;
  } catch {
    return false;
  }
}

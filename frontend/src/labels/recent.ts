// The labels that one person used last. Each keeps its place, and so its key, while it is listed.

export const MOST_RECENT = 8;

export interface Use {
  value: string;
  /** Counts up with every use of any label. */
  at: number;
}

export function withUse(uses: Use[], value: string): Use[] {
  const times = uses.map(({ at }) => at);
  let place = uses.findIndex((use) => use.value === value);
  if (place < 0)
    place = uses.length < MOST_RECENT ? uses.length : times.indexOf(Math.min(...times));
  const changed = [...uses];
  changed[place] = { value, at: Math.max(0, ...times) + 1 };
  return changed;
}

// Where a browser refuses storage, they last as long as the page.
const inMemory = new Map<string, Use[]>();

export class RecentLabels {
  private readonly key: string;

  /** `owner` differs between people, who may share a computer. */
  constructor(owner: string) {
    this.key = `earmark-recent ${owner}`;
    try {
      const stored = sessionStorage.getItem(this.key);
      if (stored && !inMemory.has(this.key)) inMemory.set(this.key, JSON.parse(stored));
    } catch {}
  }

  get values(): string[] {
    return (inMemory.get(this.key) ?? []).map(({ value }) => value);
  }

  use(value: string): void {
    const uses = withUse(inMemory.get(this.key) ?? [], value);
    inMemory.set(this.key, uses);
    try {
      sessionStorage.setItem(this.key, JSON.stringify(uses));
    } catch {}
  }
}

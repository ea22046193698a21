// Keeps a trial's count of plays through reloads and between tabs. The device has it as it grows,
// and the trial's draft, which reaches the server, has it from each pause.
import type { Player } from "../playback/player";
import { Plays, type Tally } from "../playback/plays";
import { randomId } from "../shared/http";
import { DeviceStorage } from "../sync/device-storage";
import type { Trial } from "./types";
import type { Context } from "./view";

const STORED = "earmark:plays:";
const STORE_EVERY_MS = 200;

export class PlayCount {
  private readonly plays: Plays;
  /** The task's own part of the draft. */
  private draft: object;
  private readonly storage = new DeviceStorage();
  private readonly name: string;
  private storedAt = 0;

  constructor(
    screen: Trial,
    player: Player,
    private readonly context: Context<{ listened?: Tally }>,
  ) {
    const { listened = {}, ...draft } = context.draft;
    this.draft = draft;
    this.plays = new Plays(screen.plays ?? null, screen.duration ?? 0, randomId());
    // The address ends in a signature for this person and trial, which opens nothing by itself.
    this.name = STORED + screen.audio?.slice(-24);
    for (const tally of [listened, ...(screen.listened ?? []), this.stored.tally]) {
      this.plays.merge(tally);
    }
    for (const name of this.storage.names(STORED)) {
      if (name !== this.name) this.storage.remove(name);
    }
    player.plays = this.plays;
    this.watch(player);
  }

  /** What the task is given in the place of the page's own, so that it never meets the count. */
  get drafts(): Pick<Context, "draft" | "save"> {
    return { draft: structuredClone(this.draft), save: (draft) => this.save(draft) };
  }

  private save(draft: object): void {
    const listened = this.plays.tally;
    this.draft = structuredClone(draft);
    this.context.save(Object.keys(listened).length ? { ...draft, listened } : draft);
  }

  private watch(player: Player): void {
    player.on("change", () => {
      if (player.playing && performance.now() - this.storedAt > STORE_EVERY_MS) this.store(true);
    });
    player.on("pause", () => {
      this.store(false);
      this.save(this.draft);
    });
    const onOtherTab = ({ key }: StorageEvent) => {
      if (key !== this.name) return;
      const { tally, playing } = this.stored;
      this.plays.merge(tally);
      // Two windows that played at once could each use the last play.
      if (playing) player.pause();
      player.recount();
    };
    addEventListener("storage", onOtherTab, { signal: this.context.signal });
  }

  private get stored(): { tally: Tally; playing: boolean } {
    return JSON.parse(this.storage.read(this.name) ?? "null") ?? { tally: {}, playing: false };
  }

  private store(playing: boolean): void {
    this.storedAt = performance.now();
    this.plays.merge(this.stored.tally);
    this.storage.write(this.name, JSON.stringify({ tally: this.plays.tally, playing }));
  }
}

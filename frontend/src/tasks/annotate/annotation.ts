// The regions of one recording, with their history. Nothing here touches the page.
import type { Entries } from "../../questions/controls";
import { toMillisecond } from "../../shared/time";
import type { Box } from "../../timeline/band";

export const PROXIMITIES = ["near", "far", "not sure"] as const;
export type Proximity = (typeof PROXIMITIES)[number];

export interface Mark extends Box {
  label: string | null;
  proximity: Proximity | null;
  /** To the study's own questions about a region. */
  answers?: Entries;
}

/** A mark with the number that stays with it. */
export interface Sound extends Mark {
  id: number;
}

export type Edit = "create" | "move" | "resize" | "delete" | "label" | "proximity" | "answer";

interface Step {
  edit: Edit;
  before?: Sound;
  after?: Sound;
}

export interface AnnotationListener {
  /** `region` is as the edit left it, or as it last was if it is gone. */
  onEdit(type: Edit | "undo" | "redo", region: Sound, edit: Edit): void;
  onSelect(): void;
}

export class Annotation {
  /** In order of time. Replaced on each edit, never changed. */
  regions: readonly Sound[];
  private selectedId?: number;
  private readonly done: Step[] = [];
  private undone: Step[] = [];

  /** `lastId` is the highest id given so far: the log must never see one reused. */
  constructor(
    regions: readonly Sound[],
    public lastId: number,
    private readonly listener: AnnotationListener,
    private readonly soleLabel: string | null = null,
  ) {
    this.regions = inOrder(regions);
  }

  get selected(): Sound | undefined {
    return this.find(this.selectedId);
  }

  get canUndo(): boolean {
    return this.done.length > 0;
  }

  get canRedo(): boolean {
    return this.undone.length > 0;
  }

  find(id: number | undefined): Sound | undefined {
    return this.regions.find((region) => region.id === id);
  }

  select(id: number | undefined): void {
    if (id === this.selectedId) return;
    this.selectedId = id;
    this.listener.onSelect();
  }

  /** Select the next region in time, or the previous one for -1, going round at the ends. */
  selectNeighbour(step: 1 | -1): void {
    const index = this.regions.findIndex((region) => region.id === this.selectedId);
    const next = index < 0 && step < 0 ? -1 : (index + step) % this.regions.length;
    this.select(this.regions.at(next)?.id);
  }

  create(span: Box, label = this.soleLabel): void {
    const after = rounded({ id: ++this.lastId, ...span, label, proximity: null });
    this.commit({ edit: "create", after });
  }

  update(edit: Edit, id: number, change: Partial<Mark>): void {
    const before = this.find(id);
    if (!before) return;
    const after = rounded({ ...before, ...change });
    if (JSON.stringify(after) !== JSON.stringify(before)) this.commit({ edit, before, after });
  }

  reshape({ id }: Sound, span: Box, edit: "move" | "resize"): void {
    this.update(edit, id, span);
  }

  remove({ id }: Sound): void {
    const before = this.find(id);
    if (before) this.commit({ edit: "delete", before });
  }

  undo(): void {
    const step = this.done.pop();
    if (!step) return;
    this.undone.push(step);
    this.apply("undo", { edit: step.edit, before: step.after, after: step.before });
  }

  redo(): void {
    const step = this.undone.pop();
    if (!step) return;
    this.done.push(step);
    this.apply("redo", step);
  }

  private commit(step: Step): void {
    this.done.push(step);
    this.undone = [];
    this.apply(step.edit, step);
  }

  private apply(type: Edit | "undo" | "redo", { edit, before, after }: Step): void {
    const others = this.regions.filter((region) => region.id !== before?.id);
    this.regions = inOrder(after ? [...others, after] : others);
    if (after) this.selectedId = after.id;
    this.listener.onEdit(type, (after ?? before) as Sound, edit);
  }
}

export function inOrder(regions: readonly Sound[]): Sound[] {
  return [...regions].sort((a, b) => a.onset - b.onset || a.id - b.id);
}

function rounded(region: Sound): Sound {
  return { ...region, onset: toMillisecond(region.onset), offset: toMillisecond(region.offset) };
}

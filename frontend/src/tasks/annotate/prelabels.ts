// Regions that are already marked when a trial begins. The server decides what became of each.
import type { Mark, Sound } from "./annotation";

/** `prelabel` numbers them from 1, and stays with a region through every edit. */
export interface Prelabel extends Omit<Mark, "proximity"> {
  prelabel: number;
}

/** Their ids are their numbers, so that the log names them as the export does. */
export function startingRegions(prelabels: Prelabel[]): Sound[] {
  return prelabels.map((given) => ({ proximity: null, ...given, id: given.prelabel }));
}

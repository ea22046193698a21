import type { Screen, Screens } from "../types";
import type { Context, View } from "../view";
import { annotate } from "./annotate";
import { feedback } from "./feedback";
import { calibration, screening, volume } from "./listening";
import { questionnaire } from "./questionnaire";
import { consent, instructions } from "./reading";
import { search } from "./search";

type Builder<Kind extends keyof Screens> = (screen: Screens[Kind], context: Context) => View;

const BUILDERS: { [Kind in keyof Screens]: Builder<Kind> } = {
  consent,
  instructions,
  volume,
  screening,
  calibration,
  annotate,
  feedback,
  questionnaire,
  search,
};

export function buildView<Kind extends keyof Screens>(
  screen: Screen & { kind: Kind } & Screens[Kind],
  context: Context,
): View {
  const build: Builder<Kind> = BUILDERS[screen.kind as Kind];
  return build(screen, context);
}

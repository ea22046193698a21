import { annotate } from "../../tasks/annotate";
import { feedback } from "../../tasks/annotate/feedback";
import { search } from "../../tasks/search";
import type { Screen, Screens } from "../types";
import type { Context, View } from "../view";
import { calibration, screening, volume } from "./listening";
import { questionnaire } from "./questionnaire";
import { consent, instructions } from "./reading";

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

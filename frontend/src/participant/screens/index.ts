import type { Screen, Screens, Trial } from "../types";
import type { Context, View } from "../view";
import { feedback } from "./feedback";
import { calibration, screening, volume } from "./listening";
import { questionnaire } from "./questionnaire";
import { consent, instructions } from "./reading";
import { trial } from "./trial";

const BUILDERS: { [Kind in keyof Screens]: (screen: Screens[Kind], context: Context) => View } = {
  consent,
  instructions,
  volume,
  screening,
  calibration,
  feedback,
  questionnaire,
};

export function buildView(screen: Screen, context: Context): View {
  if (!Object.hasOwn(BUILDERS, screen.kind)) return trial(screen as Trial, context);
  return BUILDERS[screen.kind as keyof Screens](screen as never, context);
}

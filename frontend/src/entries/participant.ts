import "../shared/base.css";
import "../participant/frame.css";
import "../participant/screens/screens.css";
import { takePart } from "../participant/session";
import type { Config } from "../participant/types";

const RIGHT_TO_LEFT = /^(ar|ckb|dv|fa|he|ps|sd|ug|ur|yi)\b/i;

const config: Config = JSON.parse(document.getElementById("config")?.textContent ?? "");
if (RIGHT_TO_LEFT.test(config.language)) document.dir = "rtl";
takePart(document.getElementById("app") as HTMLElement, config);

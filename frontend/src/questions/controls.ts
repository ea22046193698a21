// The control for each type of question, and what counts as an answer to it.
import { choices, numbered } from "../participant/screens/choices";
import { h } from "../shared/dom";
import { parseNumber } from "../shared/number";
import type { Text } from "../shared/text";
import type { Question } from "./question";

/** As entered: a number question holds its text until the form is sent. */
export type Entry = string | number | string[] | undefined;
/** By each question's id. */
export type Entries = Record<string, Entry>;

interface Field {
  question: Question;
  entry: Entry;
  set(entry: Entry): void;
  /** The attributes that tie a control to its question and its error. */
  aria: Record<string, string>;
  text: Text;
}

const LONGEST_TEXT = 10_000;

/** An id may be any word, even "constructor". */
export function entryIn(entries: Entries, id: string): Entry {
  return Object.hasOwn(entries, id) ? entries[id] : undefined;
}

export function isBlank(entry: Entry): boolean {
  return Array.isArray(entry) ? !entry.length : !String(entry ?? "").trim();
}

/** Why an entry will not do, or "" if it will. */
export function problem({ type, required, min, max }: Question, entry: Entry, text: Text): string {
  if (isBlank(entry)) return required ? text("answer_required") : "";
  if (type !== "number") return "";
  const value = parseNumber(String(entry));
  if (!Number.isFinite(value)) return text("number_invalid");
  if (min !== null && value < min) return text("number_too_small", { min });
  if (max !== null && value > max) return text("number_too_large", { max });
  return "";
}

/** As the server takes them. One that is blank or will not do is left out. */
export function answersFrom(questions: Question[], entries: Entries, text: Text): Entries {
  const answers = questions.flatMap((question) => {
    const entry = entryIn(entries, question.id);
    if (isBlank(entry) || problem(question, entry, text)) return [];
    return [[question.id, question.type === "number" ? parseNumber(String(entry)) : entry]];
  });
  return Object.fromEntries(answers);
}

export function optionalMark({ required }: Question, text: Text): HTMLElement | false {
  return !required && h("span", { class: "optional" }, ` ${text("optional")}`);
}

export function ends({ low, high }: Question): HTMLElement[] {
  if (!low && !high) return [];
  return [h("div", { class: "ends" }, h("span", {}, low), h("span", {}, high))];
}

function likert({ question, entry, set }: Field): HTMLElement[] {
  const { points, low, high } = question;
  const labels = choices(numbered(points), [entry], ([value]) => set(value));
  labels[0]?.append(h("span", { class: "visually-hidden" }, low && ` ${low}`));
  labels.at(-1)?.append(h("span", { class: "visually-hidden" }, high && ` ${high}`));
  return [h("div", { class: "scale" }, ...labels), ...ends(question)];
}

/** It shows no handle until it is touched, since a preset value would pull answers toward it. */
function slider({ question, entry, set, aria, text }: Field): HTMLElement[] {
  const input = h("input", { type: "range", min: 0, max: 1, step: 0.01, ...aria });
  const hint = h("p", { class: "muted small" }, text("slider_hint"));
  const show = (answered: boolean) => {
    input.classList.toggle("unset", !answered);
    hint.classList.toggle("spent", answered);
    input.setAttribute("aria-valuetext", answered ? input.value : text("slider_unset"));
  };
  const take = () => {
    show(true);
    set(input.valueAsNumber);
  };
  // A click or a tap on the hidden handle's own place changes nothing, so it fires no input event.
  for (const type of ["input", "click", "pointerup"]) input.addEventListener(type, take);
  input.value = String(entry ?? 0.5);
  show(entry !== undefined);
  return [input, ...ends(question), hint];
}

function pick({ question, entry, set }: Field): HTMLElement[] {
  const several = question.type === "multiple";
  const options = question.options.map((value) => ({ value, text: value }));
  const take = (values: string[]) => set(several ? values : values[0]);
  return [h("div", { class: "options" }, ...choices(options, [entry].flat(), take, several))];
}

function typed({ question, entry, set, aria }: Field): HTMLElement[] {
  // A phone's decimal keypad has no minus sign.
  const inputmode = (question.min ?? -1) >= 0 ? "decimal" : "text";
  const input =
    question.type === "number"
      ? h("input", { type: "text", inputmode, maxlength: 20, autocomplete: "off", ...aria })
      : h("textarea", { rows: 3, maxlength: LONGEST_TEXT, dir: "auto", ...aria });
  input.value = String(entry ?? "");
  input.addEventListener("input", () => set(input.value));
  return [input];
}

export const CONTROLS = {
  likert,
  slider,
  single: pick,
  multiple: pick,
  number: typed,
  text: typed,
};

import { h } from "../../shared/dom";
import { parseNumber } from "../../shared/number";
import type { Text } from "../../shared/text";
import type { Question, Screens } from "../types";
import { type Context, Unfinished, type View } from "../view";
import { choices, numbered, pointAt } from "./choices";

/** As entered: a number question holds its text until the form is sent. */
type Entry = string | number | string[] | undefined;

interface Field {
  question: Question;
  entry: Entry;
  set(entry: Entry): void;
  /** The attributes that tie a control to its question and its error. */
  aria: Record<string, string>;
  text: Text;
}

const LONGEST_TEXT = 10_000;

export function questionnaire(
  screen: Screens["questionnaire"],
  context: Context<{ entries: Record<string, Entry> }>,
): View {
  const { text } = context;
  const entries = new Map(Object.entries(context.draft.entries ?? {}));

  const rows = screen.questions.map((question, i) => {
    const error = h("p", { class: "message", id: `problem-${i}` });
    const set = (entry: Entry) => {
      entries.set(question.id, entry);
      error.textContent = "";
      context.save({ entries: Object.fromEntries(entries) });
    };
    const aria = { "aria-labelledby": `question-${i}`, "aria-describedby": error.id };
    const optional = !question.required && h("span", { class: "optional" }, ` ${text("optional")}`);
    const element = h(
      "fieldset",
      { class: "question", "data-question": question.id, "aria-describedby": error.id },
      h("legend", { id: `question-${i}` }, question.text, optional),
      ...CONTROLS[question.type]({ question, entry: entries.get(question.id), set, aria, text }),
      error,
    );
    return { question, element, error };
  });

  const answer = () => {
    for (const { question, error } of rows) {
      error.textContent = problem(question, entries.get(question.id), text);
    }
    const first = rows.find(({ error }) => error.textContent);
    if (first) {
      pointAt(first.element);
      throw new Unfinished(text("question_unfinished", { question: first.question.text }));
    }
    const answers = screen.questions.flatMap(({ id, type }) => {
      const entry = entries.get(id);
      return isBlank(entry) ? [] : [[id, type === "number" ? parseNumber(String(entry)) : entry]];
    });
    return { answers: Object.fromEntries(answers) };
  };

  return {
    title: screen.title ?? text("questionnaire_title"),
    body: h("div", { class: "card" }, ...rows.map((row) => row.element)),
    action: text("continue"),
    answer,
  };
}

function isBlank(entry: Entry): boolean {
  return Array.isArray(entry) ? !entry.length : !String(entry ?? "").trim();
}

function problem({ type, required, min, max }: Question, entry: Entry, text: Text): string {
  if (isBlank(entry)) return required ? text("answer_required") : "";
  if (type !== "number") return "";
  const value = parseNumber(String(entry));
  if (!Number.isFinite(value)) return text("number_invalid");
  if (min !== null && value < min) return text("number_too_small", { min });
  if (max !== null && value > max) return text("number_too_large", { max });
  return "";
}

function ends({ low, high }: Question): HTMLElement[] {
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
  // A click on the hidden handle's own place changes nothing, so it fires no input event.
  for (const type of ["input", "click"]) input.addEventListener(type, take);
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

const CONTROLS = { likert, slider, single: pick, multiple: pick, number: typed, text: typed };

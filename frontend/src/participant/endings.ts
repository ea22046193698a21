// The screens with nothing to answer: the end of the study, and what may stand before its start.
import { type Child, h, icon } from "../shared/dom";
import type { Refusal } from "../shared/http";
import type { Text } from "../shared/text";
import type { Ending, State } from "./types";

const MAY_CHANGE = ["full", "paused", "not_open"];
const TURNED_AWAY = [...MAY_CHANGE, "closed", "already_took_part", "bad_link", "preview"];

export function turnsAway(refusal: Refusal): boolean {
  return TURNED_AWAY.includes(refusal.code);
}

export function refusalScreen(refusal: Refusal, text: Text): HTMLElement {
  const name = turnsAway(refusal) ? refusal.code : "error";
  const retry = h("button", { onclick: () => location.reload() }, text("try_again"));
  return closingCard(
    name,
    text,
    name === "error" && h("p", { class: "muted" }, refusal.message),
    (name === "error" || MAY_CHANGE.includes(name)) && retry,
  );
}

export function endingScreen(state: State, text: Text, forget: () => void): HTMLElement {
  const { code, redirect, post, next_person: next } = state.ending ?? {};
  const handOver = (address: string) => {
    forget();
    location.replace(address);
  };
  return closingCard(
    state.status,
    text,
    code && codeBox(code, text),
    redirect && h("a", { class: "button primary", href: redirect }, text("return")),
    post && returnForm(post, text),
    next && h("button", { class: "primary", onclick: () => handOver(next) }, text("next_person")),
    state.can_withdraw && !next && h("p", { class: "muted small" }, text("keep_link")),
  );
}

export function whoseLinkScreen(text: Text, reply: (isOwn: boolean) => void): HTMLElement {
  return closingCard(
    "whose_link",
    text,
    h("button", { onclick: () => reply(true) }, text("whose_link_mine")),
    h("button", { onclick: () => reply(false) }, text("whose_link_other")),
  );
}

export function leftScreen(text: Text): HTMLElement {
  return closingCard("left", text);
}

function closingCard(name: string, text: Text, ...more: Child[]): HTMLElement {
  return h(
    "section",
    { class: "stage card closing", "data-screen": name },
    name === "completed" && h("span", { class: "seal" }, icon("check")),
    h("h1", { tabindex: -1 }, text(`${name}_title`)),
    h("p", {}, text(`${name}_body`)),
    ...more,
  );
}

function codeBox(code: string, text: Text): HTMLElement {
  const value = h("code", {}, code);
  const copy = async () => {
    // A frame or a plain HTTP page may have no clipboard; the code is then left selected.
    getSelection()?.selectAllChildren(value);
    const copied = await navigator.clipboard?.writeText(code).then(
      () => true,
      () => false,
    );
    if (copied) button.textContent = text("copied");
  };
  const button = h("button", { onclick: copy, "aria-live": "polite" }, text("copy"));
  return h("div", { class: "code" }, h("p", { class: "muted" }, text("code")), value, button);
}

function returnForm({ action, fields }: NonNullable<Ending["post"]>, text: Text): HTMLElement {
  return h(
    "form",
    { method: "post", action },
    ...Object.entries(fields).map(([name, value]) => h("input", { type: "hidden", name, value })),
    h("button", { class: "primary" }, text("hand_in")),
  );
}

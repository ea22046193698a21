import { h } from "../../shared/dom";
import type { Screens } from "../types";
import type { Context, View } from "../view";

export function consent(screen: Screens["consent"], { text }: Context): View {
  return {
    ...article(screen.html, text("consent_title")),
    action: text("consent_agree"),
    alternative: { text: text("consent_decline"), answer: { agree: false } },
    answer: () => ({ agree: true }),
  };
}

export function instructions(screen: Screens["instructions"], { text }: Context): View {
  return {
    ...article(screen.html, text("instructions_title")),
    action: text("continue"),
    answer: () => ({}),
  };
}

/** The server has made `html` safe. Its opening heading, if it has one, titles the screen. */
function article(html: string, usualTitle: string): Pick<View, "title" | "body"> {
  const body = h("article", { class: "card prose" });
  body.innerHTML = html;
  const heading = body.querySelector(":scope > h1:first-child");
  heading?.remove();
  return { title: heading?.textContent || usualTitle, body };
}

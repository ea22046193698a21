import { h } from "../shared/dom";
import { confirmed } from "./forms";

const TOKEN = "input[name=csrfmiddlewaretoken]";
const ENDED = "Your login has ended. Log in again to go on: what you typed is still here.";
const UNREACHABLE = "The site cannot be reached, so nothing was sent. Try again in a moment.";

/**
 * Hold each form back until its login is known to last. Sent without one, or with the CSRF token
 * of an earlier one, it would be refused, and what was typed into it lost.
 */
export function guardForms(loginUrl: string): void {
  let state: "idle" | "checking" | "sending" = "idle";
  const fault = notice("error", UNREACHABLE);

  async function hold(event: SubmitEvent): Promise<void> {
    const form = event.target as HTMLFormElement;
    if (state === "sending" || !form.matches("main form[method=post]")) return;
    event.preventDefault();
    event.stopPropagation();
    if (state === "checking" || !confirmed(event)) return;
    state = "checking";
    fault.remove();
    // A live part of the page that is swapped meanwhile would take the form with it.
    form.setAttribute("data-held", "");
    try {
      if (!(await loggedIn(loginUrl))) return;
      state = "sending";
      form.requestSubmit(event.submitter);
    } catch {
      form.before(fault);
      fault.scrollIntoView({ block: "nearest" });
    } finally {
      state = "idle";
      form.removeAttribute("data-held");
    }
  }

  document.addEventListener("submit", hold, { capture: true });
}

/** Whether this page's user is logged in, after asking them to if they were not. */
async function loggedIn(loginUrl: string): Promise<boolean> {
  const { user } = document.body.dataset;
  const url = `${loginUrl}?next=${loginUrl}`;
  let page = await load(url);
  while (page.body.dataset.user !== user) {
    const body = await ask(page, user ?? "");
    if (!body) return false;
    page = await load(url, { method: "POST", body });
  }
  const token = page.querySelector<HTMLInputElement>(TOKEN)?.value ?? "";
  for (const input of document.querySelectorAll<HTMLInputElement>(TOKEN)) input.value = token;
  return true;
}

async function load(url: string, options?: RequestInit): Promise<Document> {
  const html = await (await fetch(url, options)).text();
  const page = new DOMParser().parseFromString(html, "text/html");
  if (!page.getElementById("login")) throw new Error("This is not the login page.");
  return page;
}

/** Show the login page's form in a dialog. Resolves to its fields, or to null if it is closed. */
function ask(page: Document, user: string): Promise<FormData | null> {
  const card = page.getElementById("login") as HTMLElement;
  const form = card.querySelector("form") as HTMLFormElement;
  const dialog = h("dialog", { "aria-label": "Log in" }, card);
  const onclick = () => dialog.close();
  const name = form.elements.namedItem("username") as HTMLInputElement;
  Object.assign(name, { value: user, readOnly: true, autofocus: false });
  (form.elements.namedItem("password") as HTMLInputElement).autofocus = true;
  form.before(card.querySelector("[role=alert]") ?? notice("warning", ENDED));
  form.append(h("button", { type: "button", class: "link wide", onclick }, "Not now"));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise<FormData | null>((resolve) => {
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      resolve(new FormData(form));
    });
    dialog.addEventListener("close", () => resolve(null));
  }).finally(() => dialog.remove());
}

function notice(level: string, text: string): HTMLElement {
  return h("p", { class: `notice ${level}`, role: "alert" }, text);
}

import { fill, h } from "../shared/dom";

interface Problem {
  file: string;
  line: number;
  field: string;
  message: string;
}

const CHECK_AFTER_MS = 500;

/** One file's text area, over a copy of its lines that carries their numbers and faults. */
class TextFile {
  readonly name: string;
  readonly area: HTMLTextAreaElement;
  private readonly lines = h("div", { class: "lines", "aria-hidden": "true" });

  constructor(readonly element: HTMLElement) {
    this.name = element.dataset.file ?? "";
    this.area = element.querySelector("textarea") as HTMLTextAreaElement;
    element.prepend(this.lines);
  }

  draw(problems: Problem[]): void {
    const isYaml = /\.ya?ml$/i.test(this.name);
    const own = problems.filter((problem) => problem.file === this.name);
    const rows = this.area.value.split("\n").map((text, index) => {
      const here = own.filter((problem) => problem.line === index + 1);
      const notes = here.map((problem) => h("span", { class: "note" }, sentence(problem)));
      const parts = isYaml ? coloured(text) : [text];
      return h("div", { class: here.length ? "faulty" : null }, ...notes, ...parts);
    });
    fill(this.lines, ...rows);
  }

  goTo(line: number): void {
    const before = this.area.value.split("\n").slice(0, line);
    const end = before.join("\n").length;
    this.area.focus({ preventScroll: true });
    this.area.setSelectionRange(end, end);
    this.lines.children[line - 1]?.scrollIntoView({ block: "center" });
  }
}

function coloured(text: string): (string | Node)[] {
  if (text.trimStart().startsWith("#")) return [h("span", { class: "comment" }, text)];
  const [whole = "", indent = "", key = ""] = /^([ -]*)(\w[\w .-]*:)(?= |$)/.exec(text) ?? [];
  return [indent, h("span", { class: "name" }, key), text.slice(whole.length)];
}

function sentence({ field, message }: Problem): string {
  // A likely spelling says more than the list of all that are allowed.
  const short = message.replace(/(Did you mean '[^']*'\?) Allowed: [^.]*\./, "$1");
  return field ? `${field}: ${short}` : short.charAt(0).toUpperCase() + short.slice(1);
}

export function startEditor(form: HTMLFormElement): void {
  const texts = [...form.querySelectorAll<HTMLElement>(".text-file")].map(
    (part) => new TextFile(part),
  );
  const tabs = [...form.querySelectorAll<HTMLElement>(".files button")];
  const list = form.querySelector(".problems");
  let problems: Problem[] = JSON.parse(form.querySelector("#problems")?.textContent ?? "[]");
  let edits = 0;
  let unsaved = "unsaved" in form.dataset;
  let timer = 0;

  function show(name: string): void {
    for (const text of texts) text.element.hidden = text.name !== name;
    for (const tab of tabs) tab.setAttribute("aria-pressed", String(tab.dataset.file === name));
    (form.elements.namedItem("shown") as HTMLInputElement).value = name;
  }

  function goTo({ file, line }: Problem): void {
    const text = texts.find(({ name }) => name === file);
    if (text) show(file);
    text?.goTo(line);
  }

  function draw(): void {
    for (const text of texts) text.draw(problems);
    for (const tab of tabs) {
      const faulty = problems.some(({ file }) => file === tab.dataset.file);
      tab.classList.toggle("faulty", faulty);
    }
    const items = problems.map((problem) => {
      const where = `${problem.file}, line ${problem.line}`;
      const link = h(
        "button",
        { type: "button", class: "link", onclick: () => goTo(problem) },
        where,
      );
      return h("li", {}, link, " ", h("span", { class: "message" }, sentence(problem)));
    });
    const state = unsaved ? "No faults found. Not saved yet." : "No faults found.";
    if (list) fill(list, ...(items.length ? items : [h("li", { class: "clear" }, state)]));
  }

  async function check(): Promise<void> {
    const asked = edits;
    const body = new FormData(form);
    try {
      const found = await (await fetch(form.dataset.check ?? "", { method: "POST", body })).json();
      if (asked !== edits) return;
      problems = found.problems;
      draw();
    } catch {
      if (list) fill(list, h("li", {}, "The texts could not be checked just now."));
    }
  }

  for (const tab of tabs) tab.addEventListener("click", () => show(tab.dataset.file ?? ""));
  for (const text of texts) {
    text.area.addEventListener("input", () => {
      edits += 1;
      unsaved = true;
      text.draw(problems);
      clearTimeout(timer);
      timer = window.setTimeout(check, CHECK_AFTER_MS);
    });
  }
  form.addEventListener("submit", () => {
    unsaved = false;
  });
  form.addEventListener("keydown", (event) => {
    const saves = event.key === "s" && (event.ctrlKey || event.metaKey);
    const adds = event.key === "Enter" && event.target === form.elements.namedItem("new");
    const button = form.querySelector<HTMLElement>(`button[value=${adds ? "add" : "save"}]`);
    if (button && (saves || adds)) {
      event.preventDefault();
      button.click();
    }
  });
  window.addEventListener("beforeunload", (event) => {
    if (unsaved) event.preventDefault();
  });
  draw();
}

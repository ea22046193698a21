import "../shared/base.css";
import "../tasks/search/page.css";
import { fill, h } from "../shared/dom";
import { translator } from "../shared/text";
import { toMillisecond } from "../shared/time";
import { mountSearch } from "../tasks/search/mount";

interface SearchPageConfig {
  api: string;
  exports: Record<string, string>;
  strings: Record<string, string>;
}

const byId = (id: string) => document.getElementById(id) as HTMLElement;
const { api, exports, strings }: SearchPageConfig = JSON.parse(byId("config").textContent ?? "");
const text = translator(strings);
const elapsed = () => toMillisecond(performance.now() / 1000);
const search = mountSearch(byId("app"), { api, text, log: () => {}, elapsed });

function exportButton([format, name]: [string, string]): HTMLElement {
  const onclick = async () => {
    // The file is made by the server, which must first have the last label.
    await search.flush();
    h("a", { href: `${api}export/${format}/`, download: true }).click();
  };
  return h("button", { type: "button", onclick }, name);
}

search.ready.then((ready) => {
  if (!ready) return;
  const group = { class: "joined", role: "group", "aria-labelledby": "export" };
  fill(
    byId("exports"),
    h("span", { id: "export", class: "muted" }, text("search_export")),
    h("div", group, ...Object.entries(exports).map(exportButton)),
  );
});

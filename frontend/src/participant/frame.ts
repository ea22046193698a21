// What stays around every screen: title, progress, save state, notices and the way to withdraw.
import { type Child, fill, h, icon } from "../shared/dom";
import type { Text } from "../shared/text";
import type { SaveState } from "../sync/save-queue";
import type { State } from "./types";

export class Frame {
  withdraw = async () => {};
  private readonly mode = h("span", { class: "badge", hidden: true });
  private readonly saving = h("p", { class: "save-state" });
  private readonly trouble = h("p", { class: "trouble", role: "status" });
  private readonly progress = h("progress", { max: 1, value: 0 });
  private readonly notice = h("div", { class: "notice", role: "status" });
  private readonly content = h("div");
  private readonly footer = h("footer");

  constructor(
    root: HTMLElement,
    private readonly title: string,
    private readonly text: Text,
  ) {
    this.progress.setAttribute("aria-label", text("progress"));
    const bar = h("div", { class: "bar" }, h("p", { class: "study" }, title), this.mode);
    bar.append(this.saving);
    fill(
      root,
      h("header", {}, bar, this.progress),
      h("main", {}, this.trouble, this.notice, this.content),
      this.footer,
    );
  }

  show(screen: HTMLElement, state?: State): void {
    const { text } = this;
    document.querySelector("dialog")?.close();
    fill(this.content, screen);
    this.notify();
    this.showSaveState(undefined);
    this.mode.hidden = !state || state.mode === "live";
    this.mode.textContent = text(state?.mode === "preview" ? "mode_preview" : "mode_rehearsal");
    const { done, total } = state?.progress ?? { done: 0, total: 1 };
    this.progress.value = state?.status === "completed" ? 1 : done / Math.max(total, 1);
    fill(
      this.footer,
      state?.synthetic && h("p", {}, text("synthetic")),
      state?.began_elsewhere && h("p", {}, text("began_elsewhere")),
      state?.can_withdraw &&
        h("button", { class: "link", onclick: () => this.askToWithdraw() }, text("withdraw")),
    );
    const heading = screen.querySelector("h1");
    document.title = [heading?.textContent, this.title].filter(Boolean).join(" · ");
    scrollTo(0, 0);
    heading?.focus({ preventScroll: true });
  }

  notify(...children: Child[]): void {
    fill(this.notice, ...children);
  }

  showSaveState(state: SaveState | "failed" | undefined): void {
    if (this.saving.dataset.state === (state ?? "")) return;
    this.saving.dataset.state = state ?? "";
    const fine = state === "saved" || state === "saving";
    const sign = state === "saved" ? "check" : fine ? "clock" : "alert";
    fill(this.saving, state && icon(sign), state && this.text(fine ? state : "not_saved"));
    this.trouble.textContent = state && !fine ? this.text(`save_${state}`) : "";
  }

  private askToWithdraw(): void {
    const { text } = this;
    const message = h("p", { class: "message", role: "alert" });
    const confirm = () =>
      this.withdraw().then(
        () => dialog.close(),
        () => fill(message, text("withdraw_failed")),
      );
    const dialog: HTMLDialogElement = h(
      "dialog",
      { class: "card", "aria-labelledby": "withdraw-title", onclose: () => dialog.remove() },
      h("h2", { id: "withdraw-title" }, text("withdraw_title")),
      h("p", {}, text("withdraw_body")),
      h(
        "div",
        { class: "actions" },
        message,
        h("button", { onclick: () => dialog.close() }, text("withdraw_cancel")),
        h("button", { class: "danger", onclick: confirm }, text("withdraw_confirm")),
      ),
    );
    document.body.append(dialog);
    dialog.showModal();
  }
}

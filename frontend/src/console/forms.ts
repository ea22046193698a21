const COPIED_MS = 1500;

/** Ask the `data-confirm` of the button or its form, if there is one. */
export function confirmed({ submitter, target }: SubmitEvent): boolean {
  const question = submitter?.dataset.confirm ?? (target as HTMLElement).dataset.confirm;
  return !question || window.confirm(question);
}

/** `data-instant` submits on a change, `data-copy`, `data-print`. */
export function watchForms(): void {
  document.addEventListener("change", (event) => {
    (event.target as Element).closest<HTMLFormElement>("form[data-instant]")?.requestSubmit();
  });
  document.addEventListener("click", (event) => {
    const button = (event.target as Element).closest("button");
    if (button?.dataset.copy !== undefined) void copy(button, button.dataset.copy);
    if (button?.dataset.print !== undefined) window.print();
  });
}

async function copy(button: HTMLElement, text: string): Promise<void> {
  button.dataset.label ??= button.textContent ?? "";
  try {
    await navigator.clipboard.writeText(text);
    button.textContent = "Copied";
    setTimeout(() => {
      button.textContent = button.dataset.label ?? "";
    }, COPIED_MS);
  } catch {
    // There is no clipboard on a plain HTTP address.
    window.prompt("Copy this:", text);
  }
}

const COPIED_MS = 1500;

/** `data-confirm` asks first, `data-instant` submits on a change, `data-copy`, `data-print`. */
export function watchForms(): void {
  document.addEventListener(
    "submit",
    (event) => {
      const question =
        event.submitter?.dataset.confirm ?? (event.target as HTMLElement).dataset.confirm;
      if (question && !window.confirm(question)) event.preventDefault();
    },
    { capture: true },
  );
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

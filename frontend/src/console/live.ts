const live = (): HTMLElement[] => [...document.querySelectorAll<HTMLElement>("[id][data-live]")];

/**
 * While any part of the page has `data-live="SECONDS"` above 0, fetch the page again and swap in
 * every such part. When one is gone from the new page, load that page whole.
 */
export function keepLive(): void {
  const waits = live()
    .map((part) => Number(part.dataset.live))
    .filter(Boolean);
  if (waits.length) setTimeout(() => void refresh().finally(keepLive), 1000 * Math.min(...waits));
}

async function refresh(): Promise<void> {
  if (document.hidden) return;
  const html = await fetch(location.href)
    .then((response) => (response.status < 500 ? response.text() : ""))
    .catch(() => "");
  if (!html || document.querySelector("form[data-held]")) return;
  const page = new DOMParser().parseFromString(html, "text/html");
  for (const part of live()) {
    const next = page.getElementById(part.id);
    if (!next) {
      // The work is done, or the login has ended and old figures must not pass for live ones.
      location.reload();
      return;
    }
    if (signature(next) !== signature(part)) swap(part, next);
  }
}

/** A form's CSRF token is masked anew on each page, and is no change. */
function signature(part: Element): string {
  return part.outerHTML.replace(/name="csrfmiddlewaretoken" value="\w+"/g, "");
}

function swap(part: HTMLElement, next: HTMLElement): void {
  const stops = "a, button, [tabindex]";
  const focused = [...part.querySelectorAll(stops)].indexOf(document.activeElement as Element);
  const scrolled = [...part.querySelectorAll(".scroll")].map((box) => box.scrollLeft);
  part.replaceWith(next);
  next.querySelectorAll<HTMLElement>(stops)[focused]?.focus({ preventScroll: true });
  next.querySelectorAll(".scroll").forEach((box, at) => {
    box.scrollLeft = scrolled[at] ?? 0;
  });
}

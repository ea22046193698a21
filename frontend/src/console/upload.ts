import { h } from "../shared/dom";

const BATCH_FILES = 50;
const BATCH_BYTES = 50e6;

/** Send a form's files with a progress bar. A folder goes a batch at a time, with its paths. */
export function sendWithProgress(form: HTMLFormElement): void {
  const bar = h("progress", { hidden: true, "aria-label": "Uploading" });
  const fault = h("p", { class: "notice error", role: "alert", hidden: true });
  const button = form.querySelector("button") as HTMLButtonElement;
  button.before(fault, bar);

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const bodies = form.dataset.upload === "in-batches" ? batches(form) : [new FormData(form)];
    const token = (form.elements.namedItem("csrfmiddlewaretoken") as HTMLInputElement).value;
    bar.max = bodies.length;
    [bar.hidden, fault.hidden, button.disabled] = [false, true, true];
    try {
      let after = "";
      for (const [index, body] of bodies.entries()) {
        after = await send(form.action, body, token, (share) => {
          bar.value = index + share;
        });
      }
      location.assign(after);
    } catch (error) {
      fault.textContent = (error as Error).message;
      fault.hidden = false;
    } finally {
      [bar.hidden, button.disabled] = [true, false];
    }
  });
}

function batches(form: HTMLFormElement): FormData[] {
  const inputs = [...form.querySelectorAll<HTMLInputElement>("input[type=file]")];
  const empty = (): FormData => {
    const body = new FormData();
    body.set("folder", (form.elements.namedItem("folder") as HTMLInputElement).value);
    return body;
  };
  let [body, count, bytes] = [empty(), 0, 0];
  const bodies = [body];
  for (const file of inputs.flatMap((input) => [...(input.files ?? [])])) {
    if (count && (count === BATCH_FILES || bytes + file.size > BATCH_BYTES)) {
      [body, count, bytes] = [empty(), 0, 0];
      bodies.push(body);
    }
    body.append("files", file);
    body.append("paths", file.webkitRelativePath || file.name);
    count += 1;
    bytes += file.size;
  }
  return bodies;
}

/** Resolves to the address that the server led to. Unlike fetch, this can tell how far it is. */
function send(url: string, body: FormData, token: string, onShare: (share: number) => void) {
  return new Promise<string>((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", url);
    request.responseType = "document";
    request.setRequestHeader("X-CSRFToken", token);
    request.upload.onprogress = (event) => onShare(event.loaded / event.total);
    request.onerror = () => reject(new Error("The connection broke. Upload again."));
    request.onload = () => {
      const detail = request.responseXML?.getElementById("problem")?.textContent;
      if (request.responseXML?.getElementById("login")) {
        reject(new Error("Your login ended during the upload. Upload again."));
      } else if (request.status < 400) resolve(request.responseURL);
      else reject(new Error(detail ?? `The upload was refused (${request.status}).`));
    };
    request.send(body);
  });
}

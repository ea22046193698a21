import "../console/console.css";
import { startEditor } from "../console/editor";
import { watchForms } from "../console/forms";
import { keepLive } from "../console/live";
import { startTimeline } from "../console/timeline";
import { sendWithProgress } from "../console/upload";

watchForms();
keepLive();
document.querySelectorAll<HTMLFormElement>("form.editor").forEach(startEditor);
document.querySelectorAll<HTMLFormElement>("form[data-upload]").forEach(sendWithProgress);
document.querySelectorAll<HTMLElement>(".timeline").forEach(startTimeline);

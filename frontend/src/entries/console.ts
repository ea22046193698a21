import "../console/console.css";
import { startEditor } from "../console/editor";
import { watchForms } from "../console/forms";
import { keepLive } from "../console/live";
import { guardForms } from "../console/login";
import { startTimeline } from "../console/timeline";
import { sendWithProgress } from "../console/upload";

const { login } = document.body.dataset;
if (login) guardForms(login);
watchForms();
keepLive();
document.querySelectorAll<HTMLFormElement>("form.editor").forEach(startEditor);
document.querySelectorAll<HTMLFormElement>("form[data-upload]").forEach(sendWithProgress);
document.querySelectorAll<HTMLElement>(".timeline").forEach(startTimeline);

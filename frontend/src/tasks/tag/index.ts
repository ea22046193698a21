// The task of saying which labels are in a clip.
import { h } from "../../shared/dom";
import { watchKeys } from "../../timeline/keys";
import { Clip } from "../clip";
import type { MountedTask } from "../task";
import { Checklist } from "./checklist";
import { Questions } from "./questions";
import type { Form, TagContext } from "./types";
import "./tag.css";

export default async function tag(context: TagContext): Promise<MountedTask> {
  const { root, screen, draft } = context;
  const save = () => context.save({ ...form.draft(), heard: clip.heardSpans });
  const clip = new Clip(context, { heard: draft.heard, onHeard: save });
  const form: Form = new (screen.ask === "one-at-a-time" ? Questions : Checklist)(context, save);
  const actions = { ...clip.actions, ...form.actions, submit: context.submit };
  const keys = watchKeys(root, context, actions, form.keyChanges);
  root.append(h("div", { class: "stack tagger" }, clip.element, form.element, keys));
  await clip.mount();
  return {
    check: () => form.check() ?? clip.check(),
    answer: () => ({ ...form.answer(), heard: clip.heard }),
  };
}

import { useEffect, useRef, useState, type RefObject } from "react";
import { formOnItsWay } from "../api/once";
import { dropDraft, keepDraft, readDraft, type Draft } from "./drafts";
import { labelOf } from "./labels";
import { follow } from "./requests";

type Field = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

const NEVER_KEPT = "[type=password], [data-secret], [type=hidden], [type=file], [type=radio]";
const isTickBox = (field: Field): field is HTMLInputElement => field.matches("[type=checkbox]");
const valueOf = (field: Field) => (isTickBox(field) ? String(field.checked) : field.value);
const [TEXT, CHOICE] = ["text ", "choice "];
/** Tells, by a draft's name, that it has reached the server. */
const arrivals = new EventTarget();

/** A tick box's label holds its hint too. */
const nameOf = (field: Field) =>
  (isTickBox(field) && field.nextElementSibling?.firstChild?.textContent) || labelOf(field);

function fieldsOf(form: HTMLFormElement): Map<string, Field> {
  const fields = new Map<string, Field>();
  for (const field of form.querySelectorAll<Field>("input, textarea, select")) {
    if (field.matches(NEVER_KEPT)) continue;
    const called = field.name || nameOf(field);
    let key = `${field instanceof HTMLSelectElement || isTickBox(field) ? CHOICE : TEXT}${called}`;
    while (fields.has(key)) key += "+";
    fields.set(key, field);
  }
  return fields;
}

/** As if typed. React would take a plain assignment for its own, and tell no `onChange`. */
function enter(field: Field, value: string): void {
  if (isTickBox(field)) return valueOf(field) === value ? undefined : field.click();
  Reflect.set(Object.getPrototypeOf(field) as object, "value", value, field);
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

const canHold = (field: Field, value: string) =>
  field instanceof HTMLSelectElement
    ? [...field.options].some((each) => each.value === value)
    : !(isTickBox(field) && field.disabled);

/** A choice is kept for the sake of the text that goes with it. */
const hasText = (draft: Draft) => Object.keys(draft).some((key) => !key.startsWith(CHOICE));

export const textsOf = (draft: Draft) =>
  Object.entries(draft).flatMap(([key, text]) => (key.startsWith(TEXT) && text.trim() ? text : []));

interface KeptDraft {
  /** Set while the form shows text that came back from an earlier visit. */
  discard?: () => void;
  /** The labels of the fields that it came back to. */
  restored: string[];
  /** Wraps the form's submission, so that the text goes only once the server has it. */
  sending: (send: () => void) => void;
}

/** Keeps what is typed into a form, and puts it back when a form of that name is shown again. */
export function useDraft(name: string | null, ref: RefObject<HTMLFormElement | null>): KeptDraft {
  const replaced = useRef(new Map<Field, string>());
  const [discard, setDiscard] = useState<() => void>();
  const [restored, setRestored] = useState<string[]>([]);

  useEffect(() => {
    const [form, before] = [ref.current, replaced.current];
    if (name === null || !form) return;
    const saved = readDraft(name);
    const missing = new Map(hasText(saved) ? Object.entries(saved) : []);
    let typed: Draft | undefined;

    function restore() {
      if (missing.size === 0) return;
      for (const [key, field] of fieldsOf(form!)) {
        const value = missing.get(key);
        if (value === undefined || !canHold(field, value)) continue;
        missing.delete(key);
        if (valueOf(field) === value) continue;
        before.set(field, valueOf(field));
        enter(field, value);
        setRestored([...before.keys()].flatMap((each) => nameOf(each) || []));
        setDiscard(() => () => {
          dropDraft(name!);
          undo();
        });
      }
      // Folded fields may not exist until they are shown, and would be left out of what is sent.
      if (missing.size > 0) for (const fold of form!.querySelectorAll("details")) fold.open = true;
    }

    function undo() {
      missing.clear();
      for (const [field, value] of before) enter(field, value);
      before.clear();
      typed = {};
      setDiscard(undefined);
    }

    function keep({ target }: Event) {
      const [key, field] = [...fieldsOf(form!)].find(([, each]) => each === target) ?? [];
      if (!key || !field) return;
      missing.delete(key);
      typed = { ...(typed ?? (hasText(saved) ? saved : {})), [key]: valueOf(field) };
      keepDraft(name!, typed);
    }

    // Fields and their options may load late.
    const watcher = new MutationObserver(restore);
    watcher.observe(form, { childList: true, subtree: true, attributeFilter: ["disabled"] });
    // React does not take an event at once while it runs effects.
    queueMicrotask(restore);
    form.addEventListener("input", keep);
    // A form that was drawn anew while its text was on the way has restored it needlessly.
    arrivals.addEventListener(name, undo);
    return () => {
      watcher.disconnect();
      form.removeEventListener("input", keep);
      arrivals.removeEventListener(name, undo);
      missing.clear();
      before.clear();
    };
  }, [name, ref]);

  function sending(send: () => void) {
    if (name === null) return send();
    const sent = readDraft(name);
    replaced.current.clear();
    setDiscard(undefined);
    const isOnItsWay = follow(send, (succeeded) => {
      if (formOnItsWay.get() === name) formOnItsWay.set(null);
      if (!succeeded) return;
      dropDraft(name, sent);
      arrivals.dispatchEvent(new Event(name));
    });
    if (isOnItsWay) formOnItsWay.set(name);
  }

  return { discard, restored, sending };
}

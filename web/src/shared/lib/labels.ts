/** What a form calls its fields, so that a refusal can call them the same. */

let labels = new Map<string, string>();

export const labelOf = (field: HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement) =>
  field.ariaLabel || field.labels?.[0]?.textContent;

export function noteLabels(form: HTMLFormElement): void {
  labels = new Map();
  for (const field of form.querySelectorAll<HTMLInputElement>("input, textarea, select")) {
    // A tick box's label holds its hint too.
    const label = field.type === "checkbox" ? null : labelOf(field);
    if (field.name && label) labels.set(field.name, label);
  }
}

/** By the name of the field, in the form that was sent last. */
export const latestLabels = () => labels;

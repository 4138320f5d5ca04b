/* eslint-disable no-control-regex -- terminals speak in control characters */

/** Device attributes, status, mode and focus reports, and colour or version strings. */
const REPORT = /^\x1b(\[[?>]?[\d;]*(c|n|t|\$y)|\[\??\d+;\d+R|\[[IO]|[\]P][^]*(\x07|\x1b\\))$/;
const MOUSE = /^\x1b\[<[\d;]+[Mm]$/;

/** Whether the terminal, not the keyboard, produced this. It is stale after a break. */
export function isReport(data: string): boolean {
  return REPORT.test(data) || MOUSE.test(data);
}

/** Alt+Enter, which the agent CLIs take as a new line. A terminal has no code for Shift+Enter. */
export const NEW_LINE = "\x1b\r";

type Chord = Pick<KeyboardEvent, "key" | "shiftKey" | "ctrlKey" | "altKey" | "metaKey">;

export function isShiftEnter({ key, shiftKey, ctrlKey, altKey, metaKey }: Chord): boolean {
  return key === "Enter" && shiftKey && !ctrlKey && !altKey && !metaKey;
}

/** What a letter sends while Ctrl is held. */
export function withControl(data: string): string {
  return /^[a-z@[\\\]^_]$/i.test(data) ? String.fromCharCode(data.charCodeAt(0) & 0x1f) : data;
}

/** Queued input as a person can read it. */
export function legible(data: string): string {
  return data
    .replace(/\x1b\[20[01]~/g, "")
    .replace(/\x1b[[O]([A-D])/g, (_, key: string) => "↑↓→←".charAt("ABCD".indexOf(key)))
    .replace(/[\r\n]/g, "⏎")
    .replaceAll("\x7f", "⌫")
    .replace(/[\x00-\x1f]/g, (key) => `^${String.fromCharCode(key.charCodeAt(0) + 64)}`);
}

/** Pasted text must not be able to end its own bracketed paste and go on as keys. */
export function pastable(text: string): string {
  return text.replace(/[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]/g, "");
}

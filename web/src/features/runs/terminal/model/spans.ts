import Anser from "anser";
import type { CSSProperties } from "react";
import { PALETTE, COLOURS } from "./palette";

export interface Span {
  text: string;
  style?: CSSProperties;
}

const NAMES = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
const BASIC = Object.values(COLOURS);

/** Entries 16 to 231 are a colour cube, and the rest a ramp of greys. */
function indexed(index: number): string {
  if (index >= 232)
    return `rgb(${Array(3)
      .fill(8 + 10 * (index - 232))
      .join()})`;
  const steps = [36, 6, 1].map((unit) => Math.floor((index - 16) / unit) % 6);
  return `rgb(${steps.map((step) => (step ? 55 + 40 * step : 0)).join()})`;
}

function colour(name: string | null, exact: string | null): string | undefined {
  if (!name) return undefined;
  if (name === "ansi-truecolor") return `rgb(${exact})`;
  const last = name.slice(name.lastIndexOf("-") + 1);
  if (name.startsWith("ansi-palette")) return indexed(Number(last));
  return BASIC[NAMES.indexOf(last) + (name.includes("bright") ? 8 : 0)];
}

/** Terminal text as styled pieces. Only colour and weight are kept; the rest is dropped. */
export function toSpans(text: string): Span[] {
  const pieces = Anser.ansiToJson(text, {
    use_classes: true,
    remove_empty: true,
    hyperlinks: true,
  });
  return pieces.map(({ content, fg, bg, fg_truecolor, bg_truecolor, decorations }) => {
    if (!fg && !bg && decorations.length === 0) return { text: content };
    const style = {
      color: colour(fg, fg_truecolor) ?? PALETTE.foreground,
      backgroundColor: colour(bg, bg_truecolor),
      fontWeight: decorations.includes("bold") ? 700 : undefined,
      fontStyle: decorations.includes("italic") ? "italic" : undefined,
      opacity: decorations.includes("dim") ? 0.7 : undefined,
    };
    return { text: content, style };
  });
}

import { createContext, type ReactNode } from "react";
import type { ChangeData } from "react-diff-view";
import type { Schemas } from "@/shared/api/client";

const LONGEST_QUOTE = 500;

export type Place = Pick<Schemas["CommentOut"], "path" | "side" | "line">;
export type QuotedLine = Place & { quote: string };

/** What a diff needs in order to take comments. Without it, a diff is only for reading. */
export interface LineNotes {
  /** False where the old side is not the task's base, so that its line numbers mean nothing. */
  oldSide: boolean;
  pick: (line: QuotedLine) => void;
  /** `step` gives the line that many lines further down. */
  render: (place: Place, step: (by: number) => QuotedLine | undefined) => ReactNode;
}

export const LineNotesContext = createContext<LineNotes | undefined>(undefined);

export const keyOf = ({ path, side, line }: Place) => `${side} ${line} ${path}`;

/** An unchanged line counts as one of the new side. */
export function placeOf(path: string, change: ChangeData): Place {
  if (change.type === "normal") return { path, side: "new", line: change.newLineNumber };
  return { path, side: change.type === "delete" ? "old" : "new", line: change.lineNumber };
}

export function quoted(path: string, change: ChangeData): QuotedLine {
  // By code point, as the server counts.
  return { ...placeOf(path, change), quote: [...change.content].slice(0, LONGEST_QUOTE).join("") };
}

import { readDay, readText, type Search } from "@/shared/lib/params";
import { oneOf } from "@/shared/lib/store";

export interface BoardView {
  view?: "timeline" | "projects";
  q?: string;
  project?: string;
  assignee?: string;
  scale?: "day" | "week" | "month";
  start?: string;
}

export function readBoardView(search: Search): BoardView {
  return {
    view: oneOf([undefined, "timeline", "projects"], search.view),
    q: readText(search.q),
    project: readText(search.project),
    assignee: readText(search.assignee, 254),
    scale: oneOf([undefined, "day", "week", "month"], search.scale),
    start: readDay(search.start),
  };
}

import { readKey, readPage, readText, type Search } from "@/shared/lib/params";

export const VIEWS = { people: "People", tokens: "Tokens", log: "Audit log" };

export const EVENT_KINDS = {
  "access.refused": "Refusals",
  session: "Logins",
  user: "Users",
  token: "Tokens",
  setting: "Settings",
  project: "Projects",
  task: "Tasks",
  run: "Runs",
  landing: "Landings",
};

export interface AccessView {
  view?: keyof typeof VIEWS;
  who?: string;
  type?: keyof typeof EVENT_KINDS;
  page?: number;
}

export function readAccessView(search: Search): AccessView {
  return {
    view: readKey(VIEWS, search.view),
    who: readText(search.who, 300),
    type: readKey(EVENT_KINDS, search.type),
    page: readPage(search.page),
  };
}

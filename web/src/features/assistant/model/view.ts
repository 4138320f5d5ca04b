import { readPage, type Search } from "@/shared/lib/params";
import { oneOf } from "@/shared/lib/store";

export interface AssistantsView {
  view?: "users" | "behaviour" | "portals";
  page?: number;
}

export function readAssistantsView(search: Search): AssistantsView {
  return {
    view: oneOf([undefined, "users", "behaviour", "portals"], search.view),
    page: readPage(search.page),
  };
}

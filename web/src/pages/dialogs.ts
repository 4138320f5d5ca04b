import { Store } from "@/shared/lib/store";

/** The dialogs that any page can open. The shell draws the one that is. */
export const openDialog = new Store<
  "task" | "project" | "terminal" | "palette" | "areas" | "unsent" | undefined
>(undefined);

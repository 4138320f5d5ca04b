import type { Schemas } from "@/shared/api/client";
import type { Submission } from "@/shared/ui/Form";

/** What `BaseFields` holds. Nothing, if those were never shown. */
export function readPlacement({ text, checked }: Submission): Schemas["Placement"] {
  if (checked("branch")) return { branch: text("branch").trim() };
  if (checked("stacked_on")) return { stacked_on: text("stacked_on") };
  return checked("base_branch") ? { base_branch: text("base_branch").trim() || null } : {};
}

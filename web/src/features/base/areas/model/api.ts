import type { Schemas } from "@/shared/api/client";
import { useGet } from "@/shared/api/hooks";

export type Area = Schemas["Area"];

const FIRST_USES = [
  ...["project.autopilot_changed", "cron.changed", "lead.opt_in_changed", "usage.budget_changed"],
  ...["git.operation_changed", "changelog.requested", "grid", "crew.specialist_changed"],
  ...["card.created", "ticket.desk_changed", "portal.grant_changed", "assistant.changed"],
  ...["card.many_arrived", "machine.membership_changed", "host.changed"],
];

export const useAreas = () =>
  useGet("/api/areas", { meta: { follows: ["setting", ...FIRST_USES] } });

export function useShownAreas(): Area[] {
  const areas = useAreas().data ?? [];
  return areas.filter((area) => area.turned_on || area.in_use).map(({ name }) => name);
}

/** Asking an area anything makes the server load it, and one that is not loaded has nothing to show. */
export function useIsLoaded(area: "connect" | "crew" | "fleet"): boolean {
  const { data } = useGet("/api/status", {
    keyedBy: "loaded areas", // apart from `useServerStatus`, which follows no events

    meta: { follows: ["pull", "crew.changed", "crew.specialist_changed", "machine"] },
  });
  return !!data?.optional_areas.includes(area);
}

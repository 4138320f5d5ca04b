import { useQuery } from "@tanstack/react-query";
import { api, body, type Schemas } from "@/shared/api/client";

export type Area = Schemas["Area"];

const FIRST_USES = [
  ...["project.autopilot_changed", "cron.changed", "lead.opt_in_changed", "usage.budget_changed"],
  ...["git.operation_changed", "changelog.requested", "grid", "crew.specialist_changed"],
  ...["card.created", "ticket.desk_changed", "portal.grant_changed", "assistant.changed"],
  ...["card.many_arrived", "machine.membership_changed", "host.changed"],
];

export function useAreas() {
  return useQuery({
    queryKey: ["areas"],
    queryFn: () => body(api.GET("/api/areas")),
    meta: { follows: ["setting", ...FIRST_USES] },
  });
}

export function useShownAreas(): Area[] {
  const areas = useAreas().data ?? [];
  return areas.filter((area) => area.turned_on || area.in_use).map(({ name }) => name);
}

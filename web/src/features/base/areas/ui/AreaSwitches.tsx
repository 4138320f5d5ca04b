import { useChangeSetting } from "@/features/base/settings/model/api";
import { Checkbox } from "@/shared/ui/fields";
import { Loaded } from "@/shared/ui/states";
import { ErrorNotice } from "@/shared/ui/status";
import { useAreas, type Area } from "../model/api";

const WORDS: Record<Area, [label: string, hint: string]> = {
  automation: ["Automation", "Autopilot, cron, the lead, subagents, costs and budgets."],
  code: ["Code and docs", "Files, the git graph, documents, PRDs and disk use."],
  grids: ["Grids", "Several terminals at once."],
  crew: ["Crew", "Specialists who own their part and work by mail."],
  people: ["People", "A team board, tickets and clients."],
  assistants: ["Assistants", "A personal agent for each end user."],
  machines: ["Machines", "One backlog on several computers, and servers watched over SSH."],
};

export function AreaSwitches() {
  const change = useChangeSetting("page.areas");
  return (
    <Loaded query={useAreas()}>
      {(areas) => {
        const stored = areas.filter((area) => area.turned_on).map(({ name }) => name);
        // What was just ticked, so that a quick second tick does not undo it.
        const chosen = change.isPending || change.isSuccess ? (change.variables as Area[]) : stored;
        return (
          <div className="stack">
            {areas.map(({ name, in_use }) => (
              <Checkbox
                key={name}
                label={WORDS[name][0]}
                hint={`${WORDS[name][1]}${in_use ? " Shown because it is in use." : ""}`}
                checked={in_use || chosen.includes(name)}
                disabled={in_use}
                onChange={({ target }) =>
                  change.mutate(
                    target.checked ? [...chosen, name] : chosen.filter((each) => each !== name),
                  )
                }
              />
            ))}
            <ErrorNotice error={change.error} />
          </div>
        );
      }}
    </Loaded>
  );
}

import type { ReactElement } from "react";
import { useAutopilots, useQueue } from "@/features/scheduler/model/api";
import { AutopilotForm } from "@/features/scheduler/ui/AutopilotForm";
import { Queue } from "@/features/scheduler/ui/Queue";
import { useChangeSetting } from "@/features/settings/model/api";
import { Button } from "@/shared/ui/Button";
import { Page, Section } from "@/shared/ui/layout";
import { Empty, Loaded } from "@/shared/ui/states";

export function AutopilotPage(): ReactElement {
  const pilots = useAutopilots();
  const queue = useQueue(200);
  const mainSwitch = useChangeSetting("autopilot.enabled");
  return (
    <Page
      reading
      title="Autopilot"
      lede="Starts backlog tasks as places come free, the most urgent first."
      actions={
        pilots.data?.some(({ active }) => active) && (
          <Button busy={mainSwitch.isPending} onClick={() => mainSwitch.mutate(false)}>
            Switch all off
          </Button>
        )
      }
    >
      <Loaded query={queue}>{(waiting) => <Queue {...waiting} />}</Loaded>
      <Section title="Projects">
        <Loaded query={pilots}>
          {(all) =>
            all.length === 0 ? (
              <Empty title="No projects yet">Add one under Projects.</Empty>
            ) : (
              <div className="stack">
                {all.map((pilot) => (
                  <AutopilotForm
                    key={`${pilot.project_id} ${pilot.max_runs} ${pilot.land}`}
                    pilot={pilot}
                  />
                ))}
              </div>
            )
          }
        </Loaded>
      </Section>
    </Page>
  );
}

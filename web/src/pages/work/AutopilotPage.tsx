import type { ReactElement } from "react";
import { CronJobs } from "@/features/automation/cron/ui/CronJobs";
import { useAutopilots, useQueue } from "@/features/work/scheduler/model/api";
import { AutopilotForm } from "@/features/work/scheduler/ui/AutopilotForm";
import { PauseButton, PausedNotice } from "@/features/work/scheduler/ui/PauseSwitch";
import { Queue } from "@/features/work/scheduler/ui/Queue";
import { useChangeSetting } from "@/features/base/settings/model/api";
import { Summary } from "@/features/automation/summary/ui/Summary";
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
      lede="Starts backlog tasks as run slots become free, the most urgent first."
      actions={<PauseButton />}
    >
      <PausedNotice />
      <Summary />
      <Loaded query={queue}>{(waiting) => <Queue {...waiting} />}</Loaded>
      <Section
        title="Projects"
        aside={
          pilots.data?.some(({ active }) => active) && (
            <Button busy={mainSwitch.isPending} onClick={() => mainSwitch.mutate(false)}>
              Switch all off
            </Button>
          )
        }
      >
        <Loaded query={pilots}>
          {(all) =>
            all.length === 0 ? (
              <Empty title="No projects yet">Add one under Projects.</Empty>
            ) : (
              <div className="card rows">
                {all.map((pilot) => (
                  <AutopilotForm
                    key={`${pilot.project_id} ${pilot.max_runs} ${pilot.land}`}
                    pilot={pilot}
                    open={pilot.enabled || all.length === 1}
                  />
                ))}
              </div>
            )
          }
        </Loaded>
      </Section>
      {!!pilots.data?.length && <CronJobs />}
    </Page>
  );
}

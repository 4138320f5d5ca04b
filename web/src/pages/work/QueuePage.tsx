import { GitMerge } from "lucide-react";
import type { ReactElement } from "react";
import {
  useLandings,
  useLandTasks,
  useTrials,
  type Landing,
  type Trial,
} from "@/features/work/landing/model/api";
import { QueueRow } from "@/features/work/landing/ui/QueueRow";
import { TrialCard } from "@/features/work/landing/ui/TrialCard";
import { OpenPulls } from "@/features/connect/pulls/ui/OpenPulls";
import { Radar } from "@/features/work/radar/ui/Radar";
import { useUnlandedTasks } from "@/features/work/tasks/model/api";
import { nextStep } from "@/features/work/tasks/model/status";
import { TaskList } from "@/features/work/tasks/ui/TaskRow";
import { useUnverified } from "@/features/work/tasks/ui/useUnverified";
import { usePage } from "@/shared/lib/view";
import { Button } from "@/shared/ui/Button";
import { Page, Section } from "@/shared/ui/layout";
import { Pager, paging } from "@/shared/ui/Pager";
import { Loaded } from "@/shared/ui/states";
import "@/features/work/landing/ui/landing.css";

const TRIALS_SHOWN = 5;

export function QueuePage(): ReactElement {
  const pager = usePage();
  const inLine = useLandings({ state: ["queued", "verifying", "waiting"], limit: 1000 });
  const ended = useLandings({
    state: ["landed", "failed", "conflict", "reverted"],
    ...paging(pager.page),
  });
  const trials = useTrials({ limit: TRIALS_SHOWN }).data?.items ?? [];
  return (
    <Page
      reading
      title="Merge queue"
      lede="Waiting tasks are verified together. If the batch fails, it is halved until the cause is found."
    >
      <Section title="In line" count={inLine.data?.total}>
        <Loaded query={inLine}>
          {({ items }) => <Rows landings={items.toReversed()} otherwise="The queue is empty." />}
        </Loaded>
      </Section>
      <Trials title="Being verified" trials={trials.filter((each) => !each.ended_at)} />
      <Ready />
      <OpenPulls />
      <Radar />
      <Trials title="Verify runs" trials={trials.filter((each) => each.ended_at)} />
      <Section title="Ended" count={ended.data?.total}>
        <Loaded query={ended}>
          {({ items, total }) => (
            <>
              <Rows landings={items} otherwise="Nothing has been through the queue yet." />
              <Pager {...pager} total={total} />
            </>
          )}
        </Loaded>
      </Section>
    </Page>
  );
}

function Ready() {
  const land = useLandTasks();
  const { question, checking, guard } = useUnverified();
  const unlanded = useUnlandedTasks().data?.items ?? [];
  const ready = unlanded.filter((task) => !task.landing && nextStep(task)?.action === "land");
  if (ready.length === 0) return null;
  const landAll = (
    <Button
      variant="primary"
      icon={GitMerge}
      busy={land.isPending || checking}
      onClick={() =>
        guard(ready, () => land.mutate({ task_ids: ready.map(({ id }) => id).toReversed() }))
      }
    >
      Land all
    </Button>
  );
  return (
    <Section title="Ready to land" count={ready.length} aside={ready.length > 1 && landAll}>
      <TaskList tasks={ready} />
      {question}
    </Section>
  );
}

function Trials({ title, trials }: { title: string; trials: Trial[] }) {
  if (trials.length === 0) return null;
  return (
    <Section title={title}>
      <ul className="card rows">
        {trials.map((trial) => (
          <TrialCard key={trial.id} trial={trial} />
        ))}
      </ul>
    </Section>
  );
}

function Rows({ landings, otherwise }: { landings: Landing[]; otherwise: string }) {
  if (landings.length === 0) return <p className="nothing">{otherwise}</p>;
  return (
    <ol className="card rows">
      {landings.map((landing) => (
        <QueueRow key={landing.id} landing={landing} />
      ))}
    </ol>
  );
}

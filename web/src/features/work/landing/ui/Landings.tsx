import { useState } from "react";
import { PullCard } from "@/features/connect/pulls/ui/PullCard";
import { Radar } from "@/features/work/radar/ui/Radar";
import type { TaskDetail } from "@/features/work/tasks/model/api";
import { landingLook, nextStep } from "@/features/work/tasks/model/status";
import { Transcript } from "@/features/runs/terminal/ui/Transcript";
import { shortCommit } from "@/shared/lib/text";
import { Ago } from "@/shared/ui/Ago";
import { Button } from "@/shared/ui/Button";
import { Explanation } from "@/shared/ui/Explanation";
import { Facts } from "@/shared/ui/layout";
import { Empty, Loaded } from "@/shared/ui/states";
import { Badge } from "@/shared/ui/status";
import { useLandingLog, useLandings, useTrials, type Landing } from "../model/api";
import { targetOf } from "../model/words";
import { CommitMessage } from "./CommitMessage";
import { LandDialog } from "./LandDialog";
import { RepairButtons, UndoButton } from "./LandingActions";
import { PolicyForm } from "./PolicyForm";
import { TRIAL_LOOKS, TrialLog } from "./TrialCard";

const RUNS_SHOWN = 10;

/** Each of a task's trips through the merge queue, newest first, with its log. */
export function Landings({ task }: { task: TaskDetail }) {
  const [choosing, setChoosing] = useState(false);
  return (
    <div className="stack">
      {/* A fix made by hand in the worktree can still be landed. */}
      {(nextStep(task)?.action === "land" ||
        (task.stage === "done" && task.no_changes && !task.landing && !task.deleted_at)) && (
        <div>
          <Button onClick={() => setChoosing(true)}>Land in another way…</Button>
        </div>
      )}
      {choosing && <LandDialog task={task} onClose={() => setChoosing(false)} />}
      {task.branch && !task.no_changes && task.landing?.state !== "landed" && (
        <CommitMessage task={task} />
      )}
      <PullCard taskId={task.attempts?.pick ?? task.id} />
      {!task.landing && <Radar taskId={task.id} />}
      <Loaded query={useLandings({ task_id: task.id, limit: 1000 })}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty title={task.no_changes ? "No changes" : "Not in the merge queue yet"}>
              Landing merges the task in a scratch worktree, runs the verify command there, and
              moves the branch only to the commit that passed.
            </Empty>
          ) : (
            items.map((landing, index) => (
              <LandingCard key={landing.id} landing={landing} newest={index === 0} />
            ))
          )
        }
      </Loaded>
      {task.landing && <Radar taskId={task.id} />}
      {task.landing?.state !== "landed" && (
        <details className="card padded">
          <summary>This task’s landing policy</summary>
          <PolicyForm owner={{ task_id: task.id }} />
        </details>
      )}
    </div>
  );
}

function LandingCard({ landing, newest }: { landing: Landing; newest: boolean }) {
  const [opened, setOpened] = useState(false);
  return (
    <article className="card padded stack">
      <div className="cluster">
        <Badge {...landingLook(landing)} />
        <p className="meta grow">
          {landing.reverts && <span>a revert</span>}
          <span>asked by {landing.requested_by}</span>
          <Ago time={landing.ended_at ?? landing.requested_at} />
        </p>
        {!newest && !opened && <Button onClick={() => setOpened(true)}>Show log</Button>}
        <UndoButton landing={landing} />
      </div>
      {landing.reason && <Explanation text={landing.reason} />}
      {landing.actions.includes("repair") && (
        <div className="cluster">
          <RepairButtons taskId={landing.task_id} />
        </div>
      )}
      <Facts
        facts={{
          Onto: <code>{targetOf(landing)}</code>,
          Method: !landing.reverts && landing.destination !== "pull-request" && landing.method,
          Commit: landing.commit && !landing.no_changes && (
            <code>{shortCommit(landing.commit)}</code>
          ),
          Verify: landing.verify && <code>{landing.verify}</code>,
          Files: landing.files.length > 0 && (
            <pre className="prose">{landing.files.join("\n")}</pre>
          ),
        }}
      />
      {(newest || opened) &&
        (landing.trials.length > 1 ? <EachLog landing={landing} /> : <Log landing={landing} />)}
    </article>
  );
}

function Log({ landing }: { landing: Landing }) {
  return (
    <Loaded query={useLandingLog(landing)}>
      {({ text }) =>
        text && (
          <div className="terminal-frame log">
            <Transcript label="Landing log" text={text} />
          </div>
        )
      }
    </Loaded>
  );
}

/** It was tested more than once: a failed run can be compared with one that passed. */
function EachLog({ landing }: { landing: Landing }) {
  return (
    <Loaded query={useTrials({ landing_id: landing.id, limit: RUNS_SHOWN })}>
      {({ items, total }) =>
        items.toReversed().map((trial, index) => {
          const name = `Run ${total - items.length + index + 1} of ${total}`;
          return (
            <section key={trial.id} className="stack tight" aria-label={name}>
              <div className="cluster">
                <span className="eyebrow">{name}</span>
                <Badge {...TRIAL_LOOKS[trial.outcome]} />
              </div>
              <TrialLog trial={trial} label={`Log of ${name.toLowerCase()}`} />
            </section>
          );
        })
      }
    </Loaded>
  );
}

import { useState } from "react";
import { landingLook } from "@/features/tasks/model/status";
import { Transcript } from "@/features/terminal/ui/Transcript";
import { shortCommit } from "@/shared/lib/text";
import { Ago } from "@/shared/ui/Ago";
import { Button } from "@/shared/ui/Button";
import { Explanation } from "@/shared/ui/Explanation";
import { Facts } from "@/shared/ui/layout";
import { Empty, Loaded } from "@/shared/ui/states";
import { Badge } from "@/shared/ui/status";
import { useLandingLog, useLandings, type Landing } from "../model/api";

/** Each of a task's trips through the merge queue, newest first, with its log. */
export function Landings({ taskId }: { taskId: string }) {
  return (
    <Loaded query={useLandings({ task_id: taskId, limit: 1000 })}>
      {({ items }) =>
        items.length === 0 ? (
          <Empty title="Not in the merge queue yet">
            Landing merges the task in a scratch worktree, runs the verify command there, and moves
            the branch only to the commit that passed.
          </Empty>
        ) : (
          <div className="stack">
            {items.map((landing, index) => (
              <LandingCard key={landing.id} landing={landing} newest={index === 0} />
            ))}
          </div>
        )
      }
    </Loaded>
  );
}

function LandingCard({ landing, newest }: { landing: Landing; newest: boolean }) {
  const [opened, setOpened] = useState(false);
  return (
    <article className="card padded stack">
      <div className="cluster">
        <Badge {...landingLook(landing)} />
        <p className="meta grow">
          <span>asked by {landing.requested_by}</span>
          <Ago time={landing.ended_at ?? landing.requested_at} />
        </p>
        {!newest && !opened && <Button onClick={() => setOpened(true)}>Show log</Button>}
      </div>
      {landing.reason && <Explanation text={landing.reason} />}
      <Facts
        facts={{
          Onto: <code>{landing.target}</code>,
          Commit: landing.commit && <code>{shortCommit(landing.commit)}</code>,
          Verify: landing.verify && <code>{landing.verify}</code>,
          Files: landing.files.length > 0 && (
            <pre className="prose">{landing.files.join("\n")}</pre>
          ),
        }}
      />
      {(newest || opened) && <Log landing={landing} />}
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

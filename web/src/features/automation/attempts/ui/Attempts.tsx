import { Plus } from "lucide-react";
import { useState } from "react";
import type { Task } from "@/features/work/tasks/model/api";
import { Button } from "@/shared/ui/Button";
import { Empty, Loaded } from "@/shared/ui/states";
import { Notice } from "@/shared/ui/status";
import { useAttempts } from "../model/api";
import { AttemptColumn } from "./AttemptColumn";
import { NewAttemptsDialog } from "./NewAttemptsDialog";
import "./attempts.css";

export function Attempts({ task }: { task: Task }) {
  const ranking = useAttempts(task.id);
  const [adding, setAdding] = useState(false);
  const state = task.attempts?.state;
  const add = (
    <Button icon={Plus} variant={state ? undefined : "primary"} onClick={() => setAdding(true)}>
      {state ? "Add attempts" : "Choose agents"}
    </Button>
  );
  return (
    <>
      <Loaded query={ranking}>
        {({ attempts, comparison }) =>
          attempts.length === 0 ? (
            <Empty title="Best of several" action={add}>
              Have several agents or models each try this task, then land the best.
            </Empty>
          ) : (
            <div className="stack">
              <div className="cluster">
                <p className="faint grow">Best first: by tests, the lead, size, then cost.</p>
                {(state === "running" || state === "ranked") && add}
              </div>
              {comparison && <Notice tone="quiet">{`The lead: ${comparison}`}</Notice>}
              <ol className="attempts">
                {attempts.map((attempt, index) => (
                  <AttemptColumn
                    key={attempt.number}
                    of={task}
                    attempt={attempt}
                    best={index === 0 && attempt.tests !== null && attempt.tests !== "failed"}
                  />
                ))}
              </ol>
            </div>
          )
        }
      </Loaded>
      {adding && <NewAttemptsDialog task={task} onClose={() => setAdding(false)} />}
    </>
  );
}

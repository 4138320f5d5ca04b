import { Link } from "@tanstack/react-router";
import { GitMerge } from "lucide-react";
import { lazy, Suspense } from "react";
import { RunQuestions } from "@/features/runs/questions/ui/RunQuestions";
import { useTaskDiff } from "@/features/work/review/model/api";
import type { Task } from "@/features/work/tasks/model/api";
import { allows, isInQueue, taskLook, wasRefused } from "@/features/work/tasks/model/status";
import { useUnverified } from "@/features/work/tasks/ui/useUnverified";
import { estimate, isUsed } from "@/features/work/usage/model/words";
import { useAction } from "@/shared/api/hooks";
import { whenServerIsUp } from "@/shared/api/outage";
import { plural } from "@/shared/lib/text";
import { Button } from "@/shared/ui/Button";
import { Explanation } from "@/shared/ui/Explanation";
import { Facts } from "@/shared/ui/layout";
import { Loaded, Loading } from "@/shared/ui/states";
import { Badge, type Look } from "@/shared/ui/status";
import type { Attempt } from "../model/api";

const FileDiffs = lazy(whenServerIsUp(() => import("@/features/work/review/ui/FileDiffs")));

const TESTS: Record<NonNullable<Attempt["tests"]>, Look> = {
  passed: { label: "Tests passed", tone: "complete" },
  untested: { label: "Untested", tone: "quiet" },
  failed: { label: "Tests failed", tone: "failed" },
};

function lookOf({ task, tests }: Attempt): Look {
  if (task.stage === "cancelled") return { label: "Not picked", tone: "quiet" };
  if (task.stage !== "done" || task.landing) return taskLook(task);
  return tests ? TESTS[tests] : { label: "Testing", tone: "working" };
}

export function AttemptColumn(props: { of: Task; attempt: Attempt; best: boolean }) {
  const { number, task, tests, cost, ...attempt } = props.attempt;
  const pick = useAction("post", "/api/tasks/{task_id}/attempts/pick", {
    path: { task_id: props.of.id },
  });
  const { question, checking, guard } = useUnverified();
  const diff = useTaskDiff(task.id);
  const pickable =
    props.of.attempts?.state !== "closed" && task.stage === "done" && allows(task, "land");
  const problem = (wasRefused(task) && task.landing?.reason) || attempt.problem;
  return (
    <li className="stack" aria-label={`Attempt ${number}`}>
      <div className="card padded stack attempt" data-best={props.best}>
        <div className="cluster">
          <Link to="/tasks/$taskId" params={{ taskId: task.id }} className="link">
            Attempt {number}
          </Link>
          <span className="grow" />
          <Badge {...lookOf(props.attempt)} />
        </div>
        <strong className="prose">
          {[task.agent, task.model, task.effort].filter(Boolean).join(" · ")}
        </strong>
        <Facts
          facts={{
            Size:
              tests &&
              `${plural(attempt.files, "file")}, +${attempt.additions} −${attempt.deletions}`,
            Cost: isUsed(cost) && estimate(cost),
            "Lead’s rank": attempt.lead_rank,
          }}
        />
        {problem && <Explanation text={problem} />}
        {task.run?.status === "failed" && <Explanation text={task.run.detail ?? ""} />}
        {pickable && !isInQueue(task) && (
          <Button
            variant={props.best ? "primary" : undefined}
            icon={GitMerge}
            busy={pick.isPending || checking}
            onClick={() => guard([task], () => pick.mutate({ number }))}
          >
            Land this one
          </Button>
        )}
        {question}
      </div>
      <div className="stack">
        {task.run && <RunQuestions runId={task.run.id} />}
        <Suspense fallback={<Loading />}>
          <Loaded query={diff}>{(changes) => <FileDiffs changes={changes} />}</Loaded>
        </Suspense>
      </div>
    </li>
  );
}

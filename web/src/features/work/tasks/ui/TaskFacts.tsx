import { TaskImages } from "@/features/work/images/ui/TaskImages";
import { useLaunches } from "@/features/runs/runs/model/api";
import { modelLabel } from "@/features/runs/runs/model/models";
import { LaunchList } from "@/features/runs/runs/ui/LaunchList";
import { TaskUsage } from "@/features/work/usage/ui/TaskUsage";
import { shortCommit } from "@/shared/lib/text";
import { Ago } from "@/shared/ui/Ago";
import { Facts, Section } from "@/shared/ui/layout";
import type { TaskDetail } from "../model/api";
import { Dependencies } from "./Dependencies";
import { Readings } from "./Readings";
import { PhaseStrip } from "./PhaseStrip";
import { Progress } from "./Progress";
import { writesCode } from "../model/flows";

const code = (text: string | null) => text && <code>{text}</code>;

export function TaskFacts({ task }: { task: TaskDetail }) {
  const launches = useLaunches({ task_id: task.id, limit: 1000 }).data?.items ?? [];
  const { severity, done_when, constraints } = task.payload;
  return (
    <div className="stack loose">
      <div className="card padded stack">
        {task.first_title && !task.body.startsWith(task.first_title.replace(/…$/, "")) && (
          <p className="prose">{task.first_title}</p>
        )}
        {task.body && <p className="prose">{task.body}</p>}
        <TaskImages taskId={task.id} />
        {task.phases.length > 1 && <PhaseStrip task={task} />}
        <Progress task={task} />
        <Facts
          facts={{
            Severity: severity,
            "Done when": done_when,
            Constraints: constraints,
            Id: code(task.id),
            Added: (
              <>
                <Ago time={task.created_at} /> by {task.author}
              </>
            ),
            Priority: task.priority,
            Labels: task.labels.join(", "),
            Machine: task.machine,
            Agent: task.run?.agent ?? task.result?.agent ?? task.agent,
            Model: modelLabel(task),
            Method: task.method,
            Tests:
              writesCode(task.flow) &&
              task.verify_scope &&
              (task.verify_scope === "full" ? "the full suite" : "what it changed"),
            "Plan first": task.plan_first && (task.plan_approved ? "approved" : "not approved yet"),
            "Goal mode": task.goal_mode && "on",
            Login: task.run?.login,
            Permissions:
              task.run?.permission_note ?? task.run?.permission_mode ?? task.permission_mode,
            "Added from": code(task.folder),
            Branch: code(task.branch),
            "Lands on": code(task.base_branch),
            "Base commit": code(task.base_commit && shortCommit(task.base_commit)),
            Worktree: code(task.worktree),
            Port: task.worktree && task.port,
            Verify: code(task.verify),
            "When done": task.land_when_done && "It joins the merge queue by itself.",
            "Marked done":
              task.done_by && [`by ${task.done_by}`, task.done_reason].filter(Boolean).join(": "),
          }}
        />
      </div>
      <Dependencies task={task} />
      <Readings task={task} />
      <TaskUsage taskId={task.id} />
      {launches.length > 0 && (
        <Section title="Run history" count={launches.length}>
          <LaunchList launches={launches} />
        </Section>
      )}
    </div>
  );
}

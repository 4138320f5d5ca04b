import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { SpecialistButtons } from "@/features/crew/ui/OnTask";
import { RepairButtons } from "@/features/work/landing/ui/LandingActions";
import { Composer } from "@/features/runs/messages/ui/Composer";
import { ProjectName } from "@/features/base/projects/ui/ProjectName";
import type { Question } from "@/features/runs/questions/model/api";
import { QuestionBody } from "@/features/runs/questions/ui/QuestionBody";
import { takesMessages } from "@/features/runs/runs/model/status";
import { RunLink } from "@/features/runs/runs/ui/RunLink";
import { LostRef } from "@/features/work/storage/ui/LostRef";
import { useMarkDone } from "@/features/work/tasks/model/api";
import { allows, isHeld, isSpecialistTask, taskLook } from "@/features/work/tasks/model/status";
import { Held } from "@/features/work/tasks/ui/Held";
import { NextStepButton } from "@/features/work/tasks/ui/NextStepButton";
import { Ago } from "@/shared/ui/Ago";
import { Button } from "@/shared/ui/Button";
import { Explanation } from "@/shared/ui/Explanation";
import { Badge, type Look } from "@/shared/ui/status";
import type { Entry, TaskEntry } from "../model/entries";

const QUESTIONS: Record<Question["kind"], string> = {
  question: "Question",
  permission: "Permission",
  plan: "Plan",
  dialog: "Dialog",
};

export function InboxCard({ entry }: { entry: Entry }) {
  if (entry.kind === "question") {
    const { question } = entry;
    const look: Look = { label: QUESTIONS[question.kind], tone: "attention" };
    return (
      <Card look={look} since={entry.since} about={question} machine={question.machine}>
        <QuestionBody question={question} />
      </Card>
    );
  }
  if (entry.kind === "restore") {
    return (
      <Card
        look={{ label: "Was it you?", tone: "attention" }}
        since={entry.since}
        about={entry.call}
      >
        <LostRef id={entry.id} />
      </Card>
    );
  }
  const { task } = entry;
  return (
    <Card look={taskLook(task)} since={entry.since} about={{ ...task, task_id: task.id }}>
      <TaskBody kind={entry.kind} task={task} detail={entry.detail} />
    </Card>
  );
}

interface CardProps {
  look: Look;
  since: string;
  about: { title: string; project_id: string; run_id: string | null; task_id: string | null };
  /** The other machine that asks. */
  machine?: string;
  children: ReactNode;
}

function Card({ look, since, about, machine, children }: CardProps) {
  return (
    <article className="card padded stack call" data-tone={look.tone} aria-label={about.title}>
      <header className="call-header">
        <div className="grow">
          {about.run_id || about.task_id ? (
            <RunLink
              runId={about.run_id ?? ""}
              taskId={about.task_id}
              machine={machine}
              className="row-link"
            >
              {about.title}
            </RunLink>
          ) : (
            <strong>{about.title}</strong>
          )}
          <p className="meta">
            {machine && <strong>on {machine}</strong>}
            <ProjectName id={about.project_id} />
            <Ago time={since} />
          </p>
        </div>
        <Badge {...look} />
      </header>
      {children}
    </article>
  );
}

function TaskBody({ kind, task, detail }: TaskEntry) {
  const act = useMarkDone(task.id);
  const markDone = allows(task, "mark_done") && (
    <Button busy={act.isPending} onClick={() => act.mutate(null)}>
      Mark done
    </Button>
  );
  const composer = task.run && takesMessages(task.run) && <Composer runId={task.run.id} />;
  if (task.problem) {
    return (
      <>
        {isHeld(task) ? <Held task={task} /> : <Explanation text={task.problem} />}
        {composer}
        <div className="cluster">
          {markDone}
          <NextStepButton task={task} />
        </div>
      </>
    );
  }
  switch (kind) {
    case "idle":
      return (
        <>
          <p className="prose">
            {task.run?.last_message ?? "It ended its turn before the task was finished."}
          </p>
          {task.run && <Composer runId={task.run.id} />}
          {markDone && <div className="cluster">{markDone}</div>}
        </>
      );
    case "failed":
      return (
        <>
          <Explanation text={task.run?.detail ?? detail} />
          <div className="cluster">
            {isSpecialistTask(task) && <SpecialistButtons task={task} />}
            <NextStepButton task={task} />
          </div>
        </>
      );
    case "paused":
    case "blocked":
      return (
        <>
          <Explanation text={detail} />
          <div className="cluster">
            <Link to="/tasks/$taskId" params={{ taskId: task.id }} className="button">
              Open the task
            </Link>
            {(kind === "paused" || task.started_at) && <NextStepButton task={task} />}
          </div>
        </>
      );
    case "unapproved":
      return (
        <div className="cluster">
          <Link to="/tasks/$taskId" params={{ taskId: task.id }} className="button">
            Read it
          </Link>
          <span className="faint">Added by {task.author}</span>
        </div>
      );
    case "pick":
      return (
        <div className="cluster">
          <Link to="/tasks/$taskId" params={{ taskId: task.id }} className="button">
            Compare the attempts
          </Link>
        </div>
      );
    case "refused":
      return (
        <>
          {isHeld(task) ? <Held task={task} /> : <Explanation text={task.landing?.reason ?? ""} />}
          {composer}
          <div className="cluster">
            <Link
              to="/tasks/$taskId"
              params={{ taskId: task.id }}
              search={{ tab: "landing" }}
              className="button"
            >
              See the log
            </Link>
            {allows(task, "repair") && <RepairButtons taskId={task.id} />}
            <NextStepButton task={task} />
          </div>
        </>
      );
  }
}

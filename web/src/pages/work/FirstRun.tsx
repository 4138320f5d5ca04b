import { Check } from "lucide-react";
import type { ReactNode } from "react";
import { useProjects } from "@/features/base/projects/model/api";
import { AddProjectForm } from "@/features/base/projects/ui/AddProjectForm";
import { useAgents } from "@/features/runs/runs/model/api";
import { AgentList } from "@/features/runs/runs/ui/AgentList";
import { NewTaskForm } from "@/features/work/tasks/ui/NewTaskForm";
import { Button } from "@/shared/ui/Button";
import { Page } from "@/shared/ui/layout";
import { Notice } from "@/shared/ui/status";

export function FirstRun() {
  const agents = useAgents();
  const ready = agents.data?.some((agent) => !agent.problem);
  const project = useProjects().data?.[0];
  return (
    <Page
      reading
      title="Get started"
      lede="Hand Dalang a task. An agent works on it in a worktree of its own, asks you only what it must, and its work lands once your tests pass."
    >
      <ol className="stack loose">
        <Step number={1} title="Your agents" done={ready}>
          <AgentList />
          {ready === false && (
            <Notice
              tone="attention"
              action={<Button onClick={() => void agents.refetch()}>Look again</Button>}
            >
              No agent is ready. Install Claude Code, Codex or an agent that speaks ACP, and log in
              to it, or run <code>dalang demo</code> to look around without one.
            </Notice>
          )}
        </Step>
        <Step number={2} title="A project" done={!!project}>
          <div className="card padded">
            {project ? (
              <p className="prose">
                <strong>{project.name}</strong>{" "}
                <code className="faint">
                  {project.is_cloned ? project.path : "not cloned here"}
                </code>
              </p>
            ) : (
              <AddProjectForm />
            )}
          </div>
        </Step>
        <Step number={3} title="The first task">
          {project ? (
            <div className="card padded">
              <NewTaskForm />
            </div>
          ) : (
            <p className="nothing">A title is enough. Add a project first.</p>
          )}
        </Step>
      </ol>
    </Page>
  );
}

function Step(props: { number: number; title: string; done?: boolean; children: ReactNode }) {
  return (
    <li className="stack">
      <h2 className="step-title">
        <i data-tone={props.done ? "complete" : "quiet"} aria-hidden>
          {props.done ? <Check /> : props.number}
        </i>
        {props.title}
      </h2>
      {props.children}
    </li>
  );
}

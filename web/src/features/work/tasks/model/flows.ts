import { readModel } from "@/features/runs/runs/model/models";
import type { Schemas } from "@/shared/api/client";
import { useGet } from "@/shared/api/hooks";
import type { Submission } from "@/shared/ui/Form";
import type { Task } from "./api";

export type Flow = Task["flow"];

export const FLOWS: Record<Flow, { label: string; use: string; asks: string }> = {
  quick: {
    label: "Quick",
    use: "A small change, done in one go",
    asks: "What done looks like, and anything to leave alone",
  },
  feature: { label: "Feature", use: "Work that needs a design", asks: "What is needed, and why" },
  bug: { label: "Bug", use: "A defect", asks: "What happens, and what should" },
  audit: { label: "Audit", use: "A report, and no fix", asks: "What to find out" },
  goal: { label: "Goal", use: "It goes on until this is reached", asks: "The outcome to reach" },
  help: { label: "Help", use: "A feature from someone’s ticket", asks: "The ticket’s text" },
  prd: { label: "PRD", use: "A requirements document", asks: "The need, and who has it" },
  breakdown: { label: "Breakdown", use: "Proposes a PRD’s tasks", asks: "The PRD’s path" },
  scaffold: { label: "Scaffold", use: "A new project’s first docs", asks: "The idea" },
  reverse: { label: "Reverse", use: "Docs from the code", asks: "What matters most" },
};

/** Project jobs: they yield documents about the project, where a task changes it. */
export const isJob = (flow: string) => ["prd", "breakdown", "scaffold", "reverse"].includes(flow);
export const writesCode = (flow: Flow) => flow !== "audit" && !isJob(flow);

export const FIELD_LABELS: Record<string, string> = {
  goal: "Goal",
  context: "Context",
  finding: "Finding",
  severity: "Severity",
  done_when: "Done when",
  constraints: "Constraints",
};

/** A flow's phases, and the fields of its payload. */
export function useFlowShape(flow: Flow) {
  const flows = useGet("/api/flows");
  return flows.data?.find(({ id }) => id === flow);
}

/** What `PayloadFields` holds. The first field is sent as the body. */
export const readPayload = ({ text }: Submission): Schemas["Payload"] => ({
  done_when: text("done_when"),
  severity: text("severity") as Schemas["Payload"]["severity"],
  constraints: text("constraints"),
});

/** What `ChoiceFields` holds. */
export function readChoices(fields: Submission) {
  const { text } = fields;
  return {
    ...readModel(fields),
    method: text("method") || null,
    permission_mode: (text("permission_mode") || null) as Schemas["PermissionMode"] | null,
    verify_scope: (text("verify_scope") || null) as Schemas["VerifyScope"] | null,
    plan_first: fields.checked("plan_first"),
    goal_mode: text("goal_mode") ? text("goal_mode") === "on" : null,
    goal_condition: text("goal_condition").trim() || null,
  };
}

export const useConversion = (task_id: string, flow: Flow) =>
  useGet("/api/tasks/{task_id}/flow", {
    path: { task_id },
    query: { flow },
    meta: { follows: ["task"], about: task_id },
  });

export const useGoal = (task_id: string) =>
  useGet("/api/tasks/{task_id}/goal", {
    path: { task_id },
    meta: { follows: ["run.goal_changed"], about: task_id },
  });

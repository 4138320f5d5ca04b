import type { Task } from "@/features/work/tasks/model/api";
import { writesCode } from "@/features/work/tasks/model/flows";
import { mainTab, RUN_TABS } from "../runs/runTabs";

export const TASK_TABS = {
  ...RUN_TABS,
  changes: "Changes",
  docs: "Documents",
  attempts: "Attempts",
  preview: "Preview",
  shell: "Shell",
  landing: "Landing",
  activity: "Activity",
  snapshots: "Snapshots",
  details: "Details",
};

export type TaskTab = keyof typeof TASK_TABS;

export function hasTab(task: Task, tab: TaskTab): boolean {
  if (tab === "conversation") return !!task.run;
  // Snapshots are of work that was set aside here.
  if (task.machine) {
    return ["terminal", "activity", "details", task.branch && "snapshots"].includes(tab);
  }
  if (task.specialist && !task.run) return ["terminal", "activity", "details"].includes(tab);
  if (task.attempts && !task.run) {
    if (tab === "landing") return !!task.attempts.pick;
    return ["attempts", "docs", "activity", "details"].includes(tab);
  }
  if (tab === "shell") return !!task.branch;
  return tab !== "attempts" || !!task.attempts || !task.started_at;
}

export function firstTab(task: Task): TaskTab {
  if (task.machine) return "details";
  if (task.attempts && !task.run) return "attempts";
  if (task.stage === "done" && !writesCode(task.flow)) return "docs";
  return task.started_at ? mainTab(task.run) : "details";
}

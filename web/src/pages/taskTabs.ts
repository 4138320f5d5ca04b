import type { Task } from "@/features/tasks/model/api";

export const TASK_TABS = {
  terminal: "Terminal",
  changes: "Changes",
  attempts: "Attempts",
  preview: "Preview",
  landing: "Landing",
  activity: "Activity",
  snapshots: "Snapshots",
  details: "Details",
};

export type TaskTab = keyof typeof TASK_TABS;

export function hasTab(task: Task, tab: TaskTab): boolean {
  if (task.attempts && !task.run) return ["attempts", "activity", "details"].includes(tab);
  return tab !== "attempts" || !!task.attempts || !task.started_at;
}

export function firstTab(task: Task): TaskTab {
  if (task.attempts && !task.run) return "attempts";
  return task.started_at ? "terminal" : "details";
}

export const TASK_TABS = {
  terminal: "Terminal",
  changes: "Changes",
  preview: "Preview",
  landing: "Landing",
  activity: "Activity",
  snapshots: "Snapshots",
  details: "Details",
};

export type TaskTab = keyof typeof TASK_TABS;

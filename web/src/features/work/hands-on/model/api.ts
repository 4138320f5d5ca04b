import { useGet } from "@/shared/api/hooks";

export const EDITORS: Record<string, (path: string) => string> = {
  "VS Code": (path) => `vscode://file${encodePath(path)}`,
  Cursor: (path) => `cursor://file${encodePath(path)}`,
  Zed: (path) => `zed://file${encodePath(path)}`,
  JetBrains: (path) => `idea://open?file=${encodePath(path)}`,
};

const encodePath = (path: string) => path.split("/").map(encodeURIComponent).join("/");

export const useTry = (project_id: string, task_id: string) =>
  useGet("/api/projects/{project_id}/try", {
    path: { project_id },
    meta: { follows: ["task"], about: task_id },
  });

export const useShell = (task_id: string) =>
  useGet("/api/tasks/{task_id}/shell", {
    path: { task_id },
    meta: { follows: ["run"] },
  });

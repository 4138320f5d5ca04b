import { useMutation } from "@tanstack/react-query";
import { request, type Schemas } from "@/shared/api/client";
import { useGet } from "@/shared/api/hooks";

export type Preview = Schemas["PreviewOut"];

const LOG_REFRESH_MS = 2000;
const OTHER_NAMES: Record<string, string> = { "127.0.0.1": "localhost", localhost: "127.0.0.1" };

export const isRunning = (preview?: Preview) =>
  preview?.state === "starting" || preview?.state === "listening";

/** On this machine a preview gets the host's other name, so its own cookies stay apart from ours. */
export const previewUrl = (port: number) =>
  `http://${OTHER_NAMES[location.hostname] ?? location.hostname}:${port}/`;

export const usePreview = (task_id: string) =>
  useGet("/api/tasks/{task_id}/preview", {
    path: { task_id },
    staleTime: 0,
    // Its output raises no events. This runs only while the log is on the screen.
    refetchInterval: ({ state }) => isRunning(state.data) && LOG_REFRESH_MS,
    meta: { follows: ["preview"], about: task_id },
  });

export const usePreviewAction = (task_id: string) =>
  useMutation({
    mutationFn: (action: "start" | "stop") =>
      request("post", `/api/tasks/{task_id}/preview/${action}`, { path: { task_id } }),
  });

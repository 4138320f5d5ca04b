import { useMutation, useQuery } from "@tanstack/react-query";
import { api, body, type Schemas } from "@/shared/api/client";

export type Preview = Schemas["PreviewOut"];

const LOG_REFRESH_MS = 2000;
const OTHER_NAMES: Record<string, string> = { "127.0.0.1": "localhost", localhost: "127.0.0.1" };
const at = (task_id: string) => ({ params: { path: { task_id } } });

export const isRunning = (preview?: Preview) =>
  preview?.state === "starting" || preview?.state === "listening";

/** On this machine a preview gets the host's other name, so its own cookies stay apart from ours. */
export const previewUrl = (port: number) =>
  `http://${OTHER_NAMES[location.hostname] ?? location.hostname}:${port}/`;

export function usePreview(task_id: string) {
  return useQuery({
    queryKey: ["preview", task_id],
    queryFn: () => body(api.GET("/api/tasks/{task_id}/preview", at(task_id))),
    staleTime: 0,
    // Its output raises no events. This runs only while the log is on the screen.
    refetchInterval: ({ state }) => isRunning(state.data) && LOG_REFRESH_MS,
    meta: { follows: ["preview"], about: task_id },
  });
}

export function usePreviewAction(task_id: string) {
  return useMutation({
    mutationFn: (action: "start" | "stop") =>
      body(api.POST(`/api/tasks/{task_id}/preview/${action}`, at(task_id))),
  });
}

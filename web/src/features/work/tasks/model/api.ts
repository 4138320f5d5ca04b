import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { toast } from "sonner";
import { addImage } from "@/features/work/images/model/api";
import { RUN_CHANGES } from "@/features/runs/runs/model/api";
import { hasProcess } from "@/features/runs/runs/model/status";
import { queryClient } from "@/shared/api/cache";
import { api, body, listing, type Schemas } from "@/shared/api/client";
import type { paths } from "@/shared/api/schema";

export type Task = Schemas["TaskOut"];
export type TaskDetail = Schemas["TaskDetail"];
export type TaskQuery = NonNullable<paths["/api/tasks"]["get"]["parameters"]["query"]>;

export const TASK_CHANGES = [
  "task",
  "landing.changed",
  "worktree",
  "project.removed",
  "setting",
  "usage.budget_changed",
  "usage.braked",
  "usage.brake_changed",
  ...RUN_CHANGES,
];
export const atTask = (task_id: string) => ({ params: { path: { task_id } } });

export function useTasks(query: TaskQuery) {
  return useQuery({
    queryKey: ["tasks", query],
    queryFn: () => listing(api.GET("/api/tasks", { params: { query } })),
    placeholderData: keepPreviousData,
    meta: { follows: TASK_CHANGES },
  });
}

export const UNLANDED: TaskQuery = { outcome: ["ready", "landing", "repairing", "refused"] };

export const useUnlandedTasks = () => useTasks({ ...UNLANDED, limit: 1000 });

export function useTask(id: string) {
  // What is in its way, such as another task or a budget, ends with an event about something else.
  const waits = !!queryClient.getQueryData<TaskDetail>(["task", id])?.obstacle;
  const params = { path: { task_id: id }, query: { deleted: true } };
  return useQuery({
    queryKey: ["task", id],
    queryFn: () => body(api.GET("/api/tasks/{task_id}", { params })),
    refetchOnWindowFocus: waits && "always",
    meta: { follows: TASK_CHANGES, about: waits ? undefined : id },
  });
}

export function useActivity(task_id: string, query: { limit: number; offset: number }) {
  return useQuery({
    queryKey: ["activity", task_id, query],
    queryFn: () =>
      listing(api.GET("/api/tasks/{task_id}/activity", { params: { path: { task_id }, query } })),
    placeholderData: keepPreviousData,
    meta: {
      follows: ["task", "run", "question", "message", "landing", "snapshot", "worktree"],
      about: task_id,
    },
  });
}

export function useAddTask() {
  return useMutation({
    mutationFn: async ({ images, ...task }: Schemas["NewTask"] & { images: File[] }) => {
      if (images.length === 0) return body(api.POST("/api/tasks", { body: task }));
      const added = await body(api.POST("/api/tasks", { body: { ...task, start: false } }));
      try {
        for (const image of images) await addImage(added.id, image);
        if (task.start) await body(ACTIONS.start(added.id));
      } catch (error) {
        // The task exists by now, so sending the form again would add it twice.
        toast.error(`The task is in the backlog, but: ${(error as Error).message}`);
      }
      return added;
    },
    meta: { inline: true },
  });
}

export function useChangeTask(id: string) {
  return useMutation({
    mutationFn: (change: Schemas["TaskChange"]) =>
      body(api.PATCH("/api/tasks/{task_id}", { ...atTask(id), body: change })),
    onSuccess: (task) => queryClient.setQueryData(["task", id], task),
  });
}

const ACTIONS = {
  start: (id: string) => api.POST("/api/tasks/{task_id}/start", atTask(id)),
  land: (id: string) => api.POST("/api/tasks/{task_id}/land", atTask(id)),
  allow: (id: string) => api.POST("/api/tasks/{task_id}/allow", atTask(id)),
  withdraw: (id: string) => api.DELETE("/api/tasks/{task_id}/land", atTask(id)),
  cancel: (id: string) => api.POST("/api/tasks/{task_id}/cancel", atTask(id)),
  restore: (id: string) => api.POST("/api/tasks/{task_id}/restore", atTask(id)),

  delete: (task_id: string) =>
    api.DELETE("/api/tasks/{task_id}", { params: { path: { task_id }, query: { confirm: true } } }),
};

/** The page asks before `delete`, so it comes confirmed. */
export function useTaskAction(id: string) {
  return useMutation({ mutationFn: (action: keyof typeof ACTIONS) => body(ACTIONS[action](id)) });
}

/** Confirmed, since the page says that a live agent keeps running. */
export function useMarkDone(id: string, meta?: { inline: true }) {
  return useMutation({
    mutationFn: (reason: string | null) =>
      body(
        api.POST("/api/tasks/{task_id}/done", { ...atTask(id), body: { confirm: true, reason } }),
      ),
    meta,
  });
}

/** Approves the text that is on the screen: the server refuses if it has changed since. */
export function useApprove({ id, updated_at }: Task) {
  return useMutation({
    mutationFn: async ({ start }: { start: boolean }) => {
      await body(
        api.POST("/api/tasks/{task_id}/approval", { ...atTask(id), body: { updated_at } }),
      );
      if (start) await body(ACTIONS.start(id));
    },
  });
}

/** An agent that is live is paused first, so that it leaves a checkpoint for the next. */
export function useHandOver({ id, run }: Task) {
  return useMutation({
    mutationFn: async (agent: string) => {
      if (run && hasProcess(run)) {
        await body(api.POST("/api/runs/{run_id}/pause", { params: { path: { run_id: run.id } } }));
      }
      return body(api.POST("/api/tasks/{task_id}/start", { ...atTask(id), body: { agent } }));
    },
    meta: { inline: true },
  });
}

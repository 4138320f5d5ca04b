import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { toast } from "sonner";
import { addImage } from "@/features/work/images/model/api";
import { RUN_CHANGES } from "@/features/runs/runs/model/api";
import { hasProcess } from "@/features/runs/runs/model/status";
import { queryClient } from "@/shared/api/cache";
import { request, type QueryOf, type Schemas } from "@/shared/api/client";
import { apiQuery, useAction, useListing } from "@/shared/api/hooks";

export type Task = Schemas["TaskOut"];
export type TaskDetail = Schemas["TaskDetail"];
export type TaskQuery = QueryOf<"/api/tasks">;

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

export const useTasks = (query: TaskQuery) =>
  useListing("/api/tasks", {
    query,
    placeholderData: keepPreviousData,
    meta: { follows: TASK_CHANGES },
  });

export const UNLANDED: TaskQuery = { outcome: ["ready", "landing", "repairing", "refused"] };

export const useUnlandedTasks = () => useTasks({ ...UNLANDED, limit: 1000 });

const taskQuery = (task_id: string) =>
  apiQuery("get", "/api/tasks/{task_id}", { path: { task_id }, query: { deleted: true } });

export function useTask(id: string) {
  const query = taskQuery(id);
  // What is in its way, such as another task or a budget, ends with an event about something else.
  const waits = !!queryClient.getQueryData(query.queryKey)?.obstacle;
  return useQuery({
    ...query,
    refetchOnWindowFocus: waits && "always",
    meta: { follows: TASK_CHANGES, about: waits ? undefined : id },
  });
}

export const useActivity = (task_id: string, query: { limit: number; offset: number }) =>
  useListing("/api/tasks/{task_id}/activity", {
    path: { task_id },
    query: { ...query, talk: false },
    placeholderData: keepPreviousData,
    meta: {
      follows: ["task", "run", "landing", "snapshot", "worktree"],
      about: task_id,
    },
  });

export const useAddTask = () =>
  useMutation({
    mutationFn: async ({ images, ...task }: Schemas["NewTask"] & { images: File[] }) => {
      if (images.length === 0) return request("post", "/api/tasks", { body: task });
      const added = await request("post", "/api/tasks", { body: { ...task, start: false } });
      try {
        for (const image of images) await addImage(added.id, image);
        if (task.start) await startTask(added.id);
      } catch (error) {
        // The task exists by now, so sending the form again would add it twice.
        toast.error(`The task is in the backlog, but: ${(error as Error).message}`);
      }
      return added;
    },
    meta: { inline: true },
  });

export const useChangeTask = (task_id: string) =>
  useAction("patch", "/api/tasks/{task_id}", {
    path: { task_id },
    onSuccess: (task) => queryClient.setQueryData(taskQuery(task_id).queryKey, task),
  });

export const useUpdateTask = (task_id: string, inline?: true) =>
  useAction("post", "/api/tasks/{task_id}/update", {
    path: { task_id },
    inline,
    onSuccess: ({ base, changed, conflicts, sent_to_agent }) => {
      const remedy = sent_to_agent ? "Its agent is on it." : "Resolve that in its worktree.";
      if (conflicts.length) toast(`It conflicts in ${conflicts.join(", ")}. ${remedy}`);
      else toast(changed ? `It now builds on ${base}.` : `It is up to date with ${base}.`);
    },
  });

const startTask = (task_id: string) =>
  request("post", "/api/tasks/{task_id}/start", { path: { task_id } });

/** The page asks before `delete`, so it comes confirmed. */
export function useTaskAction(task_id: string) {
  const path = { task_id };
  return useMutation({
    mutationFn: async (
      action: "start" | "land" | "allow" | "withdraw" | "cancel" | "restore" | "delete",
    ) => {
      if (action === "withdraw") return request("delete", "/api/tasks/{task_id}/land", { path });
      if (action !== "delete") return request("post", `/api/tasks/{task_id}/${action}`, { path });
      return request("delete", "/api/tasks/{task_id}", { path, query: { confirm: true } });
    },
  });
}

/** Confirmed, since the page says that a live agent keeps running. */
export const useMarkDone = (task_id: string, meta?: { inline: true }) =>
  useMutation({
    mutationFn: (reason: string | null) =>
      request("post", "/api/tasks/{task_id}/done", {
        path: { task_id },
        body: { confirm: true, reason },
      }),
    meta,
  });

/** Approves the text that is on the screen: the server refuses if it has changed since. */
export const useApprove = ({ id, updated_at }: Task) =>
  useMutation({
    mutationFn: async ({ start }: { start: boolean }) => {
      await request("post", "/api/tasks/{task_id}/approval", {
        path: { task_id: id },
        body: { updated_at },
      });
      if (start) await startTask(id);
    },
  });

/** An agent that is live is paused first, so that it leaves a checkpoint for the next. */
export const useHandOver = ({ id, run }: Task) =>
  useMutation({
    mutationFn: async (agent: string) => {
      if (run && hasProcess(run)) {
        await request("post", "/api/runs/{run_id}/pause", { path: { run_id: run.id } });
      }
      return request("post", "/api/tasks/{task_id}/start", {
        path: { task_id: id },
        body: { agent },
      });
    },
    meta: { inline: true },
  });

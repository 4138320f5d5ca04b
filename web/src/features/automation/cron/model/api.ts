import { useMutation } from "@tanstack/react-query";
import { request, type Schemas } from "@/shared/api/client";
import { useGet } from "@/shared/api/hooks";

export type CronJob = Schemas["CronOut"];
export type Firing = Schemas["FiringOut"];

export const useCronJobs = () =>
  useGet("/api/cron", {
    query: { limit: 1000 },
    meta: { follows: ["cron", "project", "user", "token"] },
  });

export const useFirings = (job_id: string) =>
  useGet("/api/cron/{job_id}/firings", {
    path: { job_id },
    query: { limit: 30 },
    meta: { follows: ["cron"] },
  });

/** Adds one when there is no job yet. */
export const useSaveCronJob = (job_id: string | undefined) =>
  useMutation({
    mutationFn: ({ project, ...job }: Schemas["NewCron"]) =>
      job_id
        ? request("patch", "/api/cron/{job_id}", { path: { job_id }, body: job })
        : request("post", "/api/cron", { body: { project, ...job } }),
    meta: { inline: true },
  });

export function useCronAction(job_id: string) {
  const path = { job_id };
  const actions = {
    on: () => request("patch", "/api/cron/{job_id}", { path, body: { enabled: true } }),
    off: () => request("patch", "/api/cron/{job_id}", { path, body: { enabled: false } }),
    fire: () => request("post", "/api/cron/{job_id}/firings", { path }),
    delete: () => request("delete", "/api/cron/{job_id}", { path }),
  };
  return useMutation({ mutationFn: async (action: keyof typeof actions) => actions[action]() });
}

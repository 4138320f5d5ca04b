import { useMutation, useQuery } from "@tanstack/react-query";
import { api, body, type Schemas } from "@/shared/api/client";

export type CronJob = Schemas["CronOut"];
export type Firing = Schemas["FiringOut"];

const at = (job_id: string) => ({ params: { path: { job_id } } });

export function useCronJobs() {
  return useQuery({
    queryKey: ["cron"],
    queryFn: () => body(api.GET("/api/cron", { params: { query: { limit: 1000 } } })),
    meta: { follows: ["cron", "project", "user", "token"] },
  });
}

export function useFirings(job_id: string) {
  const params = { path: { job_id }, query: { limit: 30 } };
  return useQuery({
    queryKey: ["cron firings", job_id],
    queryFn: () => body(api.GET("/api/cron/{job_id}/firings", { params })),
    meta: { follows: ["cron"] },
  });
}

/** Adds one when there is no job yet. */
export function useSaveCronJob(id: string | undefined) {
  return useMutation({
    mutationFn: ({ project, ...job }: Schemas["NewCron"]) =>
      body(
        id
          ? api.PATCH("/api/cron/{job_id}", { ...at(id), body: job })
          : api.POST("/api/cron", { body: { project, ...job } }),
      ),
    meta: { inline: true },
  });
}

const ACTIONS = {
  on: (id: string) => api.PATCH("/api/cron/{job_id}", { ...at(id), body: { enabled: true } }),
  off: (id: string) => api.PATCH("/api/cron/{job_id}", { ...at(id), body: { enabled: false } }),
  fire: (id: string) => api.POST("/api/cron/{job_id}/firings", at(id)),
  delete: (id: string) => api.DELETE("/api/cron/{job_id}", at(id)),
};

export function useCronAction(id: string) {
  return useMutation({
    mutationFn: (action: keyof typeof ACTIONS) => body<unknown>(ACTIONS[action](id)),
  });
}

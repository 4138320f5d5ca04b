import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { queryClient } from "@/shared/api/cache";
import { api, body, listing, type Schemas } from "@/shared/api/client";

export type Application = Schemas["ApplicationOut"];
export type Portal = Schemas["PortalOut"];
/** An admin names a user. Undefined is the end user's own. */
export type Whose = string | undefined;
export const PAGE_SIZE = 10;

const changing = {
  onSuccess: () => queryClient.invalidateQueries({ queryKey: ["jobs"] }),
  meta: { inline: true },
};
const following = { staleTime: 0, meta: { follows: ["jobseeker", "assistant.changed"] } };
const of = (user: string) => ({ params: { path: { user } } });

export function useQuota(user: Whose) {
  return useQuery({
    queryKey: ["jobs", "quota", user],
    queryFn: () =>
      body(user ? api.GET("/api/assistants/{user}/quota", of(user)) : api.GET("/api/v1/quota")),
    ...following,
  });
}

export function useApplications(user: Whose, status: string, page: number) {
  const query = { status, limit: PAGE_SIZE, offset: page * PAGE_SIZE };
  return useQuery({
    queryKey: ["jobs", "applications", user, query],
    queryFn: () =>
      listing(
        user
          ? api.GET("/api/assistants/{user}/applications", { params: { path: { user }, query } })
          : api.GET("/api/v1/applications", { params: { query } }),
      ),
    placeholderData: keepPreviousData,
    ...following,
  });
}

export function useQueueJob(user: Whose) {
  return useMutation({
    mutationFn: (job: Schemas["JobPosting"]) =>
      body(
        user
          ? api.POST("/api/assistants/{user}/applications", { ...of(user), body: job })
          : api.POST("/api/v1/applications", { body: job }),
      ),
    ...changing,
  });
}

export function useRemoveJob(user: Whose) {
  return useMutation({
    mutationFn: (application_id: string) =>
      body(
        user
          ? api.DELETE("/api/assistants/{user}/applications/{application_id}", {
              params: { path: { user, application_id } },
            })
          : api.DELETE("/api/v1/applications/{application_id}", {
              params: { path: { application_id } },
            }),
      ),
    ...changing,
  });
}

export function useImportJobs(user: Whose) {
  return useMutation({
    mutationFn: (content: string) =>
      body(
        user
          ? api.POST("/api/assistants/{user}/applications/import", {
              ...of(user),
              body: { content },
            })
          : api.POST("/api/v1/applications/import", { body: { content } }),
      ),
    ...changing,
  });
}

export const useReports = () =>
  useQuery({
    queryKey: ["jobs", "reports"],
    queryFn: () => body(api.GET("/api/v1/daily-reports")),
    ...following,
  });
export const useLogins = () =>
  useQuery({
    queryKey: ["jobs", "logins"],
    queryFn: () => body(api.GET("/api/v1/portal-status")),
    ...following,
  });
export const useOfferedPortals = () =>
  useQuery({
    queryKey: ["jobs", "offered"],
    queryFn: () => body(api.GET("/api/v1/portals")),
    ...following,
  });
export const useProfile = () =>
  useQuery({ queryKey: ["jobs", "profile"], queryFn: () => body(api.GET("/api/v1/profile")) });
export const usePortals = () =>
  useQuery({
    queryKey: ["jobs", "portals"],
    queryFn: () => body(api.GET("/api/job-portals")),
    ...following,
  });

export function useSaveProfile() {
  return useMutation({
    mutationFn: (change: Schemas["JobProfile-Input"]) =>
      body(api.PUT("/api/v1/profile", { body: change })),
    ...changing,
  });
}

export function useSavePortal(isNew: boolean) {
  return useMutation({
    mutationFn: (portal: Schemas["NewPortal"]) =>
      body(
        isNew
          ? api.POST("/api/job-portals", { body: portal })
          : api.PUT("/api/job-portals/{slug}", {
              params: { path: { slug: portal.slug } },
              body: portal,
            }),
      ),
    ...changing,
  });
}

export function useRemovePortal() {
  return useMutation({
    mutationFn: (slug: string) =>
      body(api.DELETE("/api/job-portals/{slug}", { params: { path: { slug } } })),
  });
}

import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { invalidate } from "@/shared/api/cache";
import { request, type Schemas, type Url } from "@/shared/api/client";
import { apiQuery, listingQuery, useAction, useGet } from "@/shared/api/hooks";

export type Application = Schemas["ApplicationOut"];
export type Portal = Schemas["PortalOut"];
/** An admin names a user. Undefined is the end user's own. */
export type Whose = string | undefined;
export const PAGE_SIZE = 10;

export const JOB_ROUTES: Url<"get">[] = [
  "/api/assistants/{user}/quota",
  "/api/assistants/{user}/applications",
  "/api/job-portals",
  "/api/v1/quota",
  "/api/v1/applications",
  "/api/v1/daily-reports",
  "/api/v1/portal-status",
  "/api/v1/portals",
  "/api/v1/profile",
];

const changing = {
  onSuccess: () => invalidate(JOB_ROUTES),
  meta: { inline: true },
};
const following = { staleTime: 0, meta: { follows: ["jobseeker", "assistant.changed"] } };

export const useQuota = (user: Whose) =>
  useQuery(
    user
      ? apiQuery("get", "/api/assistants/{user}/quota", { path: { user }, ...following })
      : apiQuery("get", "/api/v1/quota", following),
  );

export function useApplications(user: Whose, status: string, page: number) {
  const query = { status, limit: PAGE_SIZE, offset: page * PAGE_SIZE };
  const options = { query, placeholderData: keepPreviousData, ...following };
  return useQuery(
    user
      ? listingQuery("/api/assistants/{user}/applications", { path: { user }, ...options })
      : listingQuery("/api/v1/applications", options),
  );
}

export const useQueueJob = (user: Whose) =>
  useMutation({
    mutationFn: (job: Schemas["JobPosting"]) =>
      user
        ? request("post", "/api/assistants/{user}/applications", { path: { user }, body: job })
        : request("post", "/api/v1/applications", { body: job }),
    ...changing,
  });

export const useRemoveJob = (user: Whose) =>
  useMutation({
    mutationFn: (application_id: string) =>
      user
        ? request("delete", "/api/assistants/{user}/applications/{application_id}", {
            path: { user, application_id },
          })
        : request("delete", "/api/v1/applications/{application_id}", { path: { application_id } }),
    ...changing,
  });

export const useImportJobs = (user: Whose) =>
  useMutation({
    mutationFn: (content: string) =>
      user
        ? request("post", "/api/assistants/{user}/applications/import", {
            path: { user },
            body: { content },
          })
        : request("post", "/api/v1/applications/import", { body: { content } }),
    ...changing,
  });

export const useReports = () => useGet("/api/v1/daily-reports", following);
export const useLogins = () => useGet("/api/v1/portal-status", following);
export const useOfferedPortals = () => useGet("/api/v1/portals", following);
export const usePortals = () => useGet("/api/job-portals", following);

export const useSaveProfile = () =>
  useAction("put", "/api/v1/profile", { onSuccess: changing.onSuccess, inline: true });

export const useSavePortal = (isNew: boolean) =>
  useMutation({
    mutationFn: (portal: Schemas["NewPortal"]) =>
      isNew
        ? request("post", "/api/job-portals", { body: portal })
        : request("put", "/api/job-portals/{slug}", { path: { slug: portal.slug }, body: portal }),
    ...changing,
  });

export const useRemovePortal = () =>
  useMutation({
    mutationFn: (slug: string) => request("delete", "/api/job-portals/{slug}", { path: { slug } }),
  });

import { keepPreviousData } from "@tanstack/react-query";
import type { Schemas } from "@/shared/api/client";
import { useGet, useListing } from "@/shared/api/hooks";
import { paging } from "@/shared/ui/Pager";

export type NewEntry = Schemas["FromTasks"] | Schemas["FromCommits"] | Schemas["FromVersion"];

export const useEntries = (project: string, q: string, page?: number) =>
  useListing("/api/changelog", {
    query: { project, q, ...paging(page) },
    placeholderData: keepPreviousData,
    meta: { follows: ["changelog"] },
  });

export const useEntry = (entry_id: string) =>
  useGet("/api/changelog/{entry_id}", {
    path: { entry_id },
    meta: { follows: ["changelog.written", "changelog.edited"] },
  });

export const useInputs = (project_id: string) =>
  useGet("/api/projects/{project_id}/changelog/inputs", {
    path: { project_id },
    gcTime: 0, // a form's defaults must not come from an older reply
  });

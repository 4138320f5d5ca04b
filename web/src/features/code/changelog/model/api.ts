import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { api, body, listing, type Schemas } from "@/shared/api/client";
import { paging } from "@/shared/ui/Pager";

export type NewEntry = Schemas["FromTasks"] | Schemas["FromCommits"] | Schemas["FromVersion"];

const ofProject = (project_id: string) => ({ params: { path: { project_id } } });
const at = (entry_id: string) => ({ params: { path: { entry_id } } });

export function useEntries(project: string, q: string, page?: number) {
  const query = { project, q, ...paging(page) };
  return useQuery({
    queryKey: ["changelog", query],
    queryFn: () => listing(api.GET("/api/changelog", { params: { query } })),
    placeholderData: keepPreviousData,
    meta: { follows: ["changelog"] },
  });
}

export function useEntry(id: string) {
  return useQuery({
    queryKey: ["changelog-entry", id],
    queryFn: () => body(api.GET("/api/changelog/{entry_id}", at(id))),
    meta: { follows: ["changelog.written", "changelog.edited"] },
  });
}

export function useInputs(project: string) {
  return useQuery({
    queryKey: ["changelog-inputs", project],
    queryFn: () => body(api.GET("/api/projects/{project_id}/changelog/inputs", ofProject(project))),
    gcTime: 0, // a form's defaults must not come from an older reply
  });
}

export function useWriteEntry(project: string) {
  return useMutation({
    mutationFn: (entry: NewEntry) =>
      body(
        api.POST("/api/projects/{project_id}/changelog", { ...ofProject(project), body: entry }),
      ),
    meta: { inline: true },
  });
}

export function useEditEntry(id: string) {
  return useMutation({
    mutationFn: (change: Schemas["EntryChange"]) =>
      body(api.PATCH("/api/changelog/{entry_id}", { ...at(id), body: change })),
    meta: { inline: true },
  });
}

export function useDeleteEntry(id: string) {
  return useMutation({ mutationFn: () => body(api.DELETE("/api/changelog/{entry_id}", at(id))) });
}

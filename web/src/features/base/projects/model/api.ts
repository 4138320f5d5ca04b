import { useMutation, useQuery } from "@tanstack/react-query";
import { queryClient } from "@/shared/api/cache";
import { api, body, type Schemas } from "@/shared/api/client";

export type Project = Schemas["ProjectDetail"];

const at = (project_id: string) => ({ params: { path: { project_id } } });
const remember = (project: Project) => queryClient.setQueryData(["project", project.id], project);

export function useProjects() {
  return useQuery({
    queryKey: ["projects"],
    queryFn: () => body(api.GET("/api/projects")),
    meta: { follows: ["project"] },
  });
}

export function useProjectName(id: string): string {
  return useProjects().data?.find((project) => project.id === id)?.name ?? id;
}

export function useProject(id: string) {
  return useQuery({
    queryKey: ["project", id],
    queryFn: () => body(api.GET("/api/projects/{project_id}", at(id))),
    // It is partly read from the repository, which changes without an event.
    staleTime: 0,
    meta: { follows: ["project.changed"] },
  });
}

export function useFolders(inside: string) {
  return useQuery({
    queryKey: ["folders", inside],
    queryFn: () => body(api.GET("/api/folders", { params: { query: { inside } } })),
    enabled: inside !== "",
    staleTime: 0,
  });
}

/** What the files of the repository at `path` suggest. Empty for any other folder. */
export function useProposal(path: string) {
  return useQuery({
    queryKey: ["proposal", path],
    queryFn: ({ signal }) =>
      body(api.GET("/api/repository/proposal", { params: { query: { path } }, signal })),
    enabled: /^[/~]./.test(path),
    staleTime: 0,
  });
}

export function useEnvironment(id: string) {
  return useQuery({
    queryKey: ["project-environment", id],
    queryFn: () => body(api.GET("/api/projects/{project_id}/environment", at(id))),
    meta: { follows: ["project.changed"] },
  });
}

export function useForgetEnvironment(id: string) {
  return useMutation({
    mutationFn: () => body(api.DELETE("/api/projects/{project_id}/environment", at(id))),
  });
}

export function useAddProject() {
  return useMutation({
    mutationFn: (project: Schemas["NewProject"]) =>
      body(api.POST("/api/projects", { body: project })),
    onSuccess: remember,
    meta: { inline: true },
  });
}

export function useChangeProject(id: string) {
  return useMutation({
    mutationFn: (change: Schemas["ProjectChange"]) =>
      body(api.PATCH("/api/projects/{project_id}", { ...at(id), body: change })),
    onSuccess: remember,
    meta: { inline: true },
  });
}

export function useAcceptCommands({ id, unaccepted: commands }: Project) {
  return useMutation({
    mutationFn: () =>
      body(api.POST("/api/projects/{project_id}/accept", { ...at(id), body: { commands } })),
    onSuccess: remember,
  });
}

export function useRenameProject(id: string) {
  return useMutation({
    mutationFn: (to: string) =>
      body(api.POST("/api/projects/{project_id}/rename", { ...at(id), body: { id: to } })),
    meta: { inline: true },
  });
}

export function useRemoveProject(id: string) {
  return useMutation({ mutationFn: () => body(api.DELETE("/api/projects/{project_id}", at(id))) });
}

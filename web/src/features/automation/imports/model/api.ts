import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { api, body, type Schemas } from "@/shared/api/client";

export type ImportedRow = Schemas["ImportedRow"];

const send = (project_id: string, content: string, preview: boolean) =>
  body(
    api.POST("/api/projects/{project_id}/import", {
      params: { path: { project_id } },
      body: { content, preview },
    }),
  );

export function usePreview(project: string, content: string) {
  return useQuery({
    queryKey: ["import preview", project, content],
    queryFn: () => send(project, content, true),
    enabled: content.trim() !== "",
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
}

export function useImport(project: string, content: string) {
  return useMutation({ mutationFn: () => send(project, content, false), meta: { inline: true } });
}

import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { api, body, type Schemas } from "@/shared/api/client";

export type ImportedRow = Schemas["ImportedRow"];

const LARGEST_FILE = 4 * 1024 * 1024;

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

export function useFileText() {
  return useMutation({
    mutationFn: async (file: File) => {
      if (file.size > LARGEST_FILE) throw new Error("The file is too large: the limit is 4 MiB.");
      const bytes = await file.arrayBuffer();
      try {
        return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
      } catch {
        throw new Error("The file is not UTF-8 text. Save it as “CSV UTF-8”, or paste its text.");
      }
    },
    meta: { inline: true },
  });
}

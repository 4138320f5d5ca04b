import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { Schemas } from "@/shared/api/client";
import { apiQuery } from "@/shared/api/hooks";

export type ImportedRow = Schemas["ImportedRow"];

export const usePreview = (project_id: string, content: string) =>
  useQuery(
    apiQuery("post", "/api/projects/{project_id}/import", {
      path: { project_id },
      body: { content, preview: true },
      enabled: content.trim() !== "",
      placeholderData: keepPreviousData,
      gcTime: 0,
    }),
  );

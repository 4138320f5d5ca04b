import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { api, body } from "@/shared/api/client";
import { apiQuery } from "@/shared/api/hooks";

export const useRendered = (text: string) =>
  useQuery(
    apiQuery("post", "/api/markdown", {
      body: { text },
      placeholderData: keepPreviousData,
      gcTime: 30_000,
    }),
  );

export const useDownload = (name: string, text: string) =>
  useMutation({
    mutationFn: async (download: "md" | "pdf") => {
      const request = { params: { query: { download } }, body: { text, name } };
      const file = await body(api.POST("/api/markdown", { ...request, parseAs: "blob" }));
      const link = document.createElement("a");
      link.href = URL.createObjectURL(file);
      link.download = `${name.replace(/^.*\/|\.(md|markdown|mdx)$/gi, "")}.${download}`;
      link.click();
      setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
    },
  });

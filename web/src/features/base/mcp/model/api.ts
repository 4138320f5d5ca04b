import { useQuery } from "@tanstack/react-query";
import { api, body, type Schemas } from "@/shared/api/client";
import { keyOf } from "@/shared/api/hooks";

export type Tool = Schemas["McpTool"];

export const useGuide = () =>
  useQuery({
    queryKey: keyOf("/api/guide"),
    queryFn: () => body(api.GET("/api/guide", { parseAs: "text" })),
    meta: { follows: ["setting"] },
  });

import { useQuery } from "@tanstack/react-query";
import { api, body, type Schemas } from "@/shared/api/client";

export type Tool = Schemas["McpTool"];

export function useTools() {
  return useQuery({ queryKey: ["mcp tools"], queryFn: () => body(api.GET("/api/mcp/tools")) });
}

export function useGuide() {
  return useQuery({
    queryKey: ["agent guide"],
    queryFn: () => body(api.GET("/api/guide", { parseAs: "text" })),
    meta: { follows: ["setting"] },
  });
}

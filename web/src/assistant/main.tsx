import "@/shared/styles/index.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { queryClient } from "@/shared/api/cache";
import { api } from "@/shared/api/client";
import { followTheme } from "@/shared/lib/theme";
import { EndUserApp } from "./EndUserApp";

// With the setting `wrap_data`, each success of the gateway comes under `data`.
api.use({
  async onResponse({ response }) {
    if (!response.ok || response.status === 204) return;
    const reply = (await response.json()) as { data?: unknown };
    return Response.json(reply.data ?? reply, response);
  },
});

followTheme();
createRoot(document.getElementById("root")!).render(
  <QueryClientProvider client={queryClient}>
    <EndUserApp />
  </QueryClientProvider>,
);

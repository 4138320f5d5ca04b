import "@/shared/styles/index.css";
import { api } from "@/shared/api/client";
import { followTheme } from "@/shared/lib/theme";
import { mount } from "@/shared/ui/mount";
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
mount(<EndUserApp />);

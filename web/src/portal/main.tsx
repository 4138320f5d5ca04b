import "@/shared/styles/index.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { queryClient } from "@/shared/api/cache";
import { followTheme } from "@/shared/lib/theme";
import { PortalApp } from "./PortalApp";

followTheme();
createRoot(document.getElementById("root")!).render(
  <QueryClientProvider client={queryClient}>
    <PortalApp />
  </QueryClientProvider>,
);

import { QueryClientProvider } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { createRoot } from "react-dom/client";
import { queryClient } from "../api/cache";

export function mount(page: ReactNode): void {
  createRoot(document.getElementById("root")!).render(
    <QueryClientProvider client={queryClient}>{page}</QueryClientProvider>,
  );
}

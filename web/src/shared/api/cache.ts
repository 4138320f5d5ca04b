import { MutationCache, QueryCache, QueryClient } from "@tanstack/react-query";
import { toast } from "sonner";
import { ApiError } from "./client";
import { isOutage, OUTAGE_PAUSE_MS } from "./outage";

declare module "@tanstack/react-query" {
  interface Register {
    queryMeta: {
      /** The events that make this query stale: whole types, or subjects such as "task". */
      follows?: string[];
      /** Narrows `follows` to the events of one task or run. */
      about?: string;
    };
    mutationMeta: {
      /** Its form shows the error, so no toast is needed. */
      inline?: boolean;
    };
  }
}

export const SESSION_KEY = ["session"];

function noticeSignOut(error: Error): void {
  if (error instanceof ApiError && error.status === 401) {
    void queryClient.invalidateQueries({ queryKey: SESSION_KEY });
  }
}

export const queryClient: QueryClient = new QueryClient({
  defaultOptions: {
    // Events say when data is stale, so nothing polls but what found no server. That may be on
    // this very machine, so the browser's idea of being offline is ignored.
    queries: {
      staleTime: Infinity,
      retry: false,
      networkMode: "always",
      refetchInterval: ({ state }) => isOutage(state.error) && OUTAGE_PAUSE_MS,
    },
    mutations: { networkMode: "always" },
  },
  queryCache: new QueryCache({ onError: noticeSignOut }),
  mutationCache: new MutationCache({
    onError: (error, _variables, _result, mutation) => {
      noticeSignOut(error);
      if (!mutation.meta?.inline) toast.error(error.message);
    },
  }),
});

import {
  MutationCache,
  QueryCache,
  matchQuery,
  QueryClient,
  type QueryFilters,
} from "@tanstack/react-query";
import { toast } from "sonner";
import { ApiError, type AnyInput, type Url } from "./client";
import { apiQuery, type Shape } from "./hooks";
import { isOutage, OUTAGE_PAUSE_MS } from "./outage";

declare module "@tanstack/react-query" {
  interface Register {
    /** Made in `hooks.ts`. One that names no route does not compile. */
    queryKey:
      | readonly [url: Url<"get"> | Url<"post">, input: AnyInput, shape: Shape, keyedBy: unknown]
      | readonly ["diagram", source: string, dark: boolean];
    queryMeta: {
      /** The events that make this query stale: whole types, or subjects such as "task". */
      follows?: string[];
      /** Narrows `follows` to the events of one task or run. */
      about?: string;
      /** The least time between two refreshes, for one that is cheap and must keep up. */
      pauseMs?: number;
    };
    mutationMeta: {
      /** Its form shows the error, so no toast is needed. */
      inline?: boolean;
    };
  }
}

export const sessionQuery = apiQuery("get", "/api/auth/status");

function noticeSignOut(error: Error): void {
  if (error instanceof ApiError && error.status === 401) void invalidate(["/api/auth/status"]);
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

/** The queries of these routes: all of them, or those of one project. */
export const ofRoutes = (urls: Url<"get">[], path?: { project_id: string }): QueryFilters => ({
  predicate: (query) =>
    urls.some((url) => matchQuery({ queryKey: path ? [url, { path }] : [url] }, query)),
});

export const invalidate = (...routes: Parameters<typeof ofRoutes>) =>
  queryClient.invalidateQueries(ofRoutes(...routes));

/** As `invalidate`, which leaves alone a first fetch that may have read the old state. */
export async function restart(urls: Url<"get">[]): Promise<void> {
  await queryClient.cancelQueries(ofRoutes(urls));
  await invalidate(urls);
}

/** A browser does not say why a socket was refused, and it may be that the login has ended. */
export function recheckSession(): void {
  void queryClient.invalidateQueries(ofRoutes(["/api/auth/status"]), { cancelRefetch: false });
}

import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { queryClient } from "@/shared/api/cache";
import { request, type QueryOf } from "@/shared/api/client";
import { keyOf, useGet } from "@/shared/api/hooks";
import { latest, PAGE, withChanges, withEarlier, type Item, type Loaded } from "./items";

const ROUTE = "/api/runs/{run_id}/conversation";
/** A page that is further behind starts again from the end. */
const MOST_CHANGES = 500;

/** A run's conversation, or with `under` that of a call's subagent, kept up to date. */
export function useConversation(run_id: string, under?: number) {
  const queryKey = keyOf(ROUTE, { path: { run_id }, query: { under } });
  const known = () => queryClient.getQueryData<Loaded>(queryKey);
  const read = (span: QueryOf<typeof ROUTE>) =>
    request("get", ROUTE, { path: { run_id }, query: { under, limit: PAGE, ...span } });

  const query = useQuery({
    queryKey,
    async queryFn() {
      const since = known()?.revision;
      const changes = since ? await read({ since, limit: MOST_CHANGES }) : undefined;
      const loaded = known();
      return loaded && changes && changes.length < MOST_CHANGES
        ? withChanges(loaded, changes)
        : latest(await read({}));
    },
    structuralSharing: false,
    gcTime: 0,
    meta: { follows: ["conversation"], about: run_id, pauseMs: 30 },
  });
  const earlier = useMutation({
    async mutationFn() {
      const before = known()?.items[0]?.id;
      const page = await read({ before });
      const loaded = known();
      if (!loaded || loaded.items[0]?.id !== before) return;
      // New data clears the error by which a failed refresh is tried again.
      const hasFailed = queryClient.getQueryState(queryKey)?.error;
      queryClient.setQueryData(queryKey, withEarlier(loaded, page));
      if (hasFailed) void query.refetch();
    },
  });
  return { query, earlier };
}

export const useWholeItem = (run_id: string, item: Item, enabled: boolean) =>
  useGet("/api/runs/{run_id}/conversation/{item_id}", {
    path: { run_id, item_id: item.id },
    keyedBy: item.revision,
    placeholderData: keepPreviousData,
    gcTime: 0,
    enabled,
  });

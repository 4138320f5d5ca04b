import { useMutation, useQuery } from "@tanstack/react-query";
import { queryClient } from "@/shared/api/cache";
import { request } from "@/shared/api/client";
import { apiQuery } from "@/shared/api/hooks";

const statusQuery = apiQuery("get", "/api/update", { meta: { follows: ["update.finished"] } });

export const useUpdateStatus = () => useQuery(statusQuery);

export const useCheckForUpdate = () =>
  useMutation({
    mutationFn: () => request("get", "/api/update", { query: { fresh: true } }),
    onSuccess: (status) => queryClient.setQueryData(statusQuery.queryKey, status),
  });

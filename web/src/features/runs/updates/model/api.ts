import { useMutation, useQuery } from "@tanstack/react-query";
import { queryClient } from "@/shared/api/cache";
import { api, body } from "@/shared/api/client";

const queryKey = ["update"];
const look = (fresh: boolean) => body(api.GET("/api/update", { params: { query: { fresh } } }));

export function useUpdateStatus() {
  return useQuery({ queryKey, queryFn: () => look(false), meta: { follows: ["update.finished"] } });
}

export function useCheckForUpdate() {
  return useMutation({
    mutationFn: () => look(true),
    onSuccess: (status) => queryClient.setQueryData(queryKey, status),
  });
}

export function useStartUpdate() {
  return useMutation({
    mutationFn: () => body(api.POST("/api/update", { body: { confirm: true } })),
  });
}

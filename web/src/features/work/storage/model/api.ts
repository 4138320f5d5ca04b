import { useMutation, useQuery } from "@tanstack/react-query";
import { toast } from "sonner";
import { apiAddress } from "@/shared/api/address";
import { queryClient } from "@/shared/api/cache";
import { api, body, type Schemas } from "@/shared/api/client";
import { plural } from "@/shared/lib/text";

export type StorageReport = Schemas["StorageReport"];
export type Kept = Schemas["KeptFiles"];

const refresh = () => queryClient.invalidateQueries({ queryKey: ["storage"] });

export function useStorage() {
  return useQuery({
    queryKey: ["storage"],
    queryFn: () => body(api.GET("/api/storage")),
    staleTime: 0,
    refetchOnWindowFocus: false, // it walks every worktree
    meta: { follows: ["worktree.removed", "worktree.kept"] },
  });
}

export function useCleanUp() {
  return useMutation({
    mutationFn: () => body(api.POST("/api/storage/clean")),
    onSuccess: ({ removing, thinned_snapshots }) => {
      const thinned = plural(thinned_snapshots, "old snapshot");
      toast(`Removing ${plural(removing.length, "worktree")}; thinned out ${thinned}.`);
      return refresh();
    },
  });
}

export function useArchive() {
  return useMutation({
    mutationFn: (path: string) => body(api.POST("/api/storage/archive", { body: { path } })),
    onSuccess: ({ archive }) => {
      toast(`Packed into ${archive}`);
      return refresh();
    },
  });
}

export function useKeptOf(task: string) {
  return useQuery({
    queryKey: ["storage", "kept", task],
    queryFn: () => body(api.GET("/api/storage/kept", { params: { query: { task } } })),
    meta: { follows: ["worktree", "snapshot", "storage"], about: task },
  });
}

export const archiveAddress = (id: string) =>
  apiAddress(`/api/storage/kept/${encodeURIComponent(id)}/archive`);

export function useForget() {
  return useMutation({
    mutationFn: (kept_id: string) =>
      body(api.DELETE("/api/storage/kept/{kept_id}", { params: { path: { kept_id } } })),
    onSuccess: refresh,
  });
}

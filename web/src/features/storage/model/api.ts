import { useMutation, useQuery } from "@tanstack/react-query";
import { toast } from "sonner";
import { queryClient } from "@/shared/api/cache";
import { api, body, type Schemas } from "@/shared/api/client";
import { plural } from "@/shared/lib/text";

export type StorageReport = Schemas["StorageReport"];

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

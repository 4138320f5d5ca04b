import { useMutation, useQuery } from "@tanstack/react-query";
import { invalidate, queryClient } from "@/shared/api/cache";
import { ApiError, request, type Schemas } from "@/shared/api/client";
import { apiQuery } from "@/shared/api/hooks";

export type Grid = Schemas["Grid"];
export type GridEdit = (grids: Grid[]) => Grid[];

export const MOST_PANES = 16;
const gridsQuery = apiQuery("get", "/api/grids", { meta: { follows: ["grid", "run.deleted"] } });

const load = () => request("get", "/api/grids");
const save = ({ revision, grids }: Schemas["Grids"], edit: GridEdit) =>
  request("put", "/api/grids", { body: { revision, grids: edit(grids) } });

export const useGrids = () => useQuery(gridsQuery);

/** An edit is only ever applied to what the server gave, and once more if that was stale. */
export const useEditGrids = () =>
  useMutation({
    scope: { id: "grids" },
    mutationFn: async (edit: GridEdit) => {
      try {
        return await save(queryClient.getQueryData(gridsQuery.queryKey) ?? (await load()), edit);
      } catch (error) {
        if (!(error instanceof ApiError && error.code === "stale_revision")) throw error;
        return save(await load(), edit);
      }
    },
    onSuccess: (saved) => queryClient.setQueryData(gridsQuery.queryKey, saved),
    onError: () => invalidate(["/api/grids"]),
  });

import { useMutation, useQuery } from "@tanstack/react-query";
import { queryClient } from "@/shared/api/cache";
import { api, ApiError, body, type Schemas } from "@/shared/api/client";

export type Grid = Schemas["Grid"];
export type GridEdit = (grids: Grid[]) => Grid[];

export const MOST_PANES = 16;
const KEY = ["grids"];

const load = () => body(api.GET("/api/grids"));
const save = ({ revision, grids }: Schemas["Grids"], edit: GridEdit) =>
  body(api.PUT("/api/grids", { body: { revision, grids: edit(grids) } }));

export function useGrids() {
  return useQuery({ queryKey: KEY, queryFn: load, meta: { follows: ["grid", "run.deleted"] } });
}

/** An edit is only ever applied to what the server gave, and once more if that was stale. */
export function useEditGrids() {
  return useMutation({
    scope: { id: "grids" },
    mutationFn: async (edit: GridEdit) => {
      try {
        return await save(queryClient.getQueryData(KEY) ?? (await load()), edit);
      } catch (error) {
        if (!(error instanceof ApiError && error.code === "stale_revision")) throw error;
        return save(await load(), edit);
      }
    },
    onSuccess: (saved) => queryClient.setQueryData(KEY, saved),
    onError: () => queryClient.invalidateQueries({ queryKey: KEY }),
  });
}

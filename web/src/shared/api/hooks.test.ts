import { expect, test } from "vitest";
import { invalidate, queryClient } from "./cache";
import { apiQuery } from "./hooks";

test("invalidating a route for one project leaves other projects and routes fresh", async () => {
  const keys = [
    apiQuery("get", "/api/projects/{project_id}/worktrees", { path: { project_id: "shop" } }),
    apiQuery("get", "/api/projects/{project_id}/worktrees", { path: { project_id: "blog" } }),
    apiQuery("get", "/api/projects/{project_id}/worktrees/stats", { path: { project_id: "shop" } }),
  ].map(({ queryKey }) => queryKey);
  for (const key of keys) queryClient.setQueryData(key, []);
  await invalidate(["/api/projects/{project_id}/worktrees"], { project_id: "shop" });
  const stale = keys.map((key) => queryClient.getQueryState(key)?.isInvalidated);
  expect(stale).toEqual([true, false, false]);

  // @ts-expect-error A key that names no route must not compile.
  await queryClient.invalidateQueries({ queryKey: ["worktrees"] });
  // @ts-expect-error Nor must one that is written by hand.
  queryClient.setQueryData(["/api/tasks/{task_id}", "id"], {});
});

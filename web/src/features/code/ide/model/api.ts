import { useInfiniteQuery, useMutation, useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { toast } from "sonner";
import { FILE_CHANGES } from "@/features/work/review/model/api";
import { queryClient } from "@/shared/api/cache";
import { api, body, type Schemas } from "@/shared/api/client";
import { openSocket } from "@/shared/api/socket";

export type Commit = Schemas["CommitOut"];
export type Branch = Schemas["BranchOut"];
export type Operation = Schemas["OperationOut"];
export type Worktree = Schemas["WorktreeOut"];

/** A project's checkout, or one of its worktrees. */
export interface Checkout {
  project: string;
  worktree?: string;
}

const GRAPH_PAGE = 100;
const WHO_WORKS = ["worktree", "task", "landing", "run.status_changed", "git"];

const at = <Query = undefined>(project_id: string, query?: Query) => ({
  params: { path: { project_id }, query: query as Query },
});
const refresh = (project: string) => queryClient.invalidateQueries({ queryKey: ["code", project] });
// An agent's edits are announced. The user's own are picked up when the window is next focused.
const onDisk = ({ worktree }: Checkout) => ({
  staleTime: 0,
  meta: worktree ? { follows: FILE_CHANGES, about: worktree } : undefined,
});

/** Refreshes all that was read from the repository whenever one of its refs moves. */
export function useLiveRepository(project: string): void {
  useEffect(() => {
    const socket = openSocket(() => `/api/projects/${encodeURIComponent(project)}/refs`);
    socket.onmessage = () => void refresh(project);
    return () => socket.close();
  }, [project]);
}

export function useFolder(checkout: Checkout, path: string) {
  const { project, worktree } = checkout;
  return useQuery({
    queryKey: ["code", project, "folder", worktree, path],
    queryFn: () =>
      body(api.GET("/api/projects/{project_id}/folder", at(project, { worktree, path }))),
    ...onDisk(checkout),
  });
}

export function useFile(checkout: Checkout, path: string) {
  const { project, worktree } = checkout;
  return useQuery({
    queryKey: ["code", project, "file", worktree, path],
    queryFn: () =>
      body(api.GET("/api/projects/{project_id}/file", at(project, { worktree, path }))),
    ...onDisk(checkout),
  });
}

export function useWorkingDiff(checkout: Checkout) {
  const { project, worktree } = checkout;
  return useQuery({
    queryKey: ["code", project, "changes", worktree],
    queryFn: () => body(api.GET("/api/projects/{project_id}/changes", at(project, { worktree }))),
    ...onDisk(checkout),
  });
}

export function useGraph(project: string) {
  return useInfiniteQuery({
    queryKey: ["code", project, "graph"],
    queryFn: ({ pageParam: offset }) =>
      body(api.GET("/api/projects/{project_id}/graph", at(project, { offset, limit: GRAPH_PAGE }))),
    initialPageParam: 0,
    getNextPageParam: (last, pages) => (last.has_more ? pages.length * GRAPH_PAGE : undefined),
  });
}

export function useCommit(project: string, rev: string) {
  return useQuery({
    queryKey: ["code", project, "commit", rev],
    queryFn: () => body(api.GET("/api/projects/{project_id}/commit", at(project, { rev }))),
  });
}

export function useComparison(project: string, before: string, after: string) {
  return useQuery({
    queryKey: ["code", project, "compare", before, after],
    queryFn: () =>
      body(api.GET("/api/projects/{project_id}/compare", at(project, { before, after }))),
  });
}

export function useFetch(project: string) {
  return useMutation({
    mutationFn: () => body(api.POST("/api/projects/{project_id}/fetch", at(project))),
    onSuccess: () => toast("Fetched from origin."),
  });
}

export function useOperations(project: string) {
  return useQuery({
    queryKey: ["git-operations", project],
    queryFn: () =>
      body(api.GET("/api/git-operations", { params: { query: { project, limit: 30 } } })),
    meta: { follows: ["git.operation_changed"] },
  });
}

export function useStartOperation(project: string) {
  return useMutation({
    mutationFn: (operation: Schemas["NewOperation"]) =>
      body(
        api.POST("/api/projects/{project_id}/git-operations", { ...at(project), body: operation }),
      ),
    meta: { inline: true },
  });
}

export function useSteerOperation(operation_id: string) {
  return useMutation({
    mutationFn: (action: "resolve" | "continue" | "abort") =>
      body(
        api.POST(`/api/git-operations/{operation_id}/${action}`, {
          params: { path: { operation_id } },
        }),
      ),
  });
}

export function useBranches(project: string, base?: string) {
  return useQuery({
    queryKey: ["code", project, "branches", base],
    queryFn: () =>
      body(api.GET("/api/projects/{project_id}/branches", at(project, { base, unmerged: true }))),
    meta: { follows: WHO_WORKS },
  });
}

export function useCleanBranches(project: string) {
  return useMutation({
    mutationFn: (wanted: Schemas["BranchDeletion"]) =>
      body(api.POST("/api/projects/{project_id}/branches/clean", { ...at(project), body: wanted })),
    meta: { inline: true },
  });
}

export function useDeleteBranch(project: string) {
  return useMutation({
    mutationFn: (name: string) =>
      body(api.DELETE("/api/projects/{project_id}/branches", at(project, { name }))),
    onSuccess: ({ name, copy_ref }) =>
      toast(`Deleted ${name}.${copy_ref ? ` Its commits are kept at ${copy_ref}` : ""}`),
  });
}

export function useWorktrees(project: string) {
  return useQuery({
    queryKey: ["code", project, "worktrees"],
    queryFn: () => body(api.GET("/api/projects/{project_id}/worktrees", at(project))),
    staleTime: 0,
    meta: { follows: WHO_WORKS },
  });
}

export function useWorktreeStats(project: string) {
  return useQuery({
    // Not under "code": it runs `git status` in every worktree, too much for each moved ref.
    queryKey: ["worktree-stats", project],
    queryFn: () => body(api.GET("/api/projects/{project_id}/worktrees/stats", at(project))),
    staleTime: 0,
    meta: { follows: ["worktree.created", "task.finished"] },
  });
}

export function useDeleteWorktrees(project: string) {
  return useMutation({
    mutationFn: (wanted: Schemas["WorktreeDeletion"]) =>
      body(
        api.POST("/api/projects/{project_id}/worktrees/delete", { ...at(project), body: wanted }),
      ),
    onSettled: () => refresh(project),
    meta: { inline: true },
  });
}

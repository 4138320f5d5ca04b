import { useInfiniteQuery, useMutation } from "@tanstack/react-query";
import { useEffect } from "react";
import { toast } from "sonner";
import { FILE_CHANGES } from "@/features/work/review/model/api";
import { invalidate } from "@/shared/api/cache";
import { request, type Schemas, type Url } from "@/shared/api/client";
import { keyOf, useAction, useGet } from "@/shared/api/hooks";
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
const WORK_CHANGES = ["worktree", "task", "landing", "run.status_changed", "git"];

// Not the worktrees' stats: they run `git status` in each, which is too much for every moved ref.
const FROM_REPOSITORY: Url<"get">[] = [
  "/api/projects/{project_id}/folder",
  "/api/projects/{project_id}/file",
  "/api/projects/{project_id}/changes",
  "/api/projects/{project_id}/graph",
  "/api/projects/{project_id}/commit",
  "/api/projects/{project_id}/compare",
  "/api/projects/{project_id}/branches",
  "/api/projects/{project_id}/worktrees",
];
const refresh = (project_id: string) => invalidate(FROM_REPOSITORY, { project_id });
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
  return useGet("/api/projects/{project_id}/folder", {
    path: { project_id: project },
    query: { worktree, path },
    ...onDisk(checkout),
  });
}

export function useFile(checkout: Checkout, path: string) {
  const { project, worktree } = checkout;
  return useGet("/api/projects/{project_id}/file", {
    path: { project_id: project },
    query: { worktree, path },
    ...onDisk(checkout),
  });
}

export function useWorkingDiff(checkout: Checkout) {
  const { project, worktree } = checkout;
  return useGet("/api/projects/{project_id}/changes", {
    path: { project_id: project },
    query: { worktree },
    ...onDisk(checkout),
  });
}

export function useGraph(project_id: string) {
  return useInfiniteQuery({
    queryKey: keyOf("/api/projects/{project_id}/graph", { path: { project_id } }),
    queryFn: ({ pageParam: offset }) =>
      request("get", "/api/projects/{project_id}/graph", {
        path: { project_id },
        query: { offset, limit: GRAPH_PAGE },
      }),
    initialPageParam: 0,
    getNextPageParam: (last, pages) => (last.has_more ? pages.length * GRAPH_PAGE : undefined),
  });
}

export const useFetch = (project_id: string) =>
  useAction("post", "/api/projects/{project_id}/fetch", {
    path: { project_id },
    onSuccess: () => toast("Fetched from origin."),
  });

export const useOperations = (project: string) =>
  useGet("/api/git-operations", {
    query: { project, limit: 30 },
    meta: { follows: ["git.operation_changed"] },
  });

export const useOperationAction = (operation_id: string) =>
  useMutation({
    mutationFn: (action: "resolve" | "continue" | "abort") =>
      request("post", `/api/git-operations/{operation_id}/${action}`, { path: { operation_id } }),
  });

export const useBranches = (project_id: string, base?: string) =>
  useGet("/api/projects/{project_id}/branches", {
    path: { project_id },
    query: { base, unmerged: true },
    meta: { follows: WORK_CHANGES },
  });

export const useDeleteBranch = (project_id: string) =>
  useMutation({
    mutationFn: (name: string) =>
      request("delete", "/api/projects/{project_id}/branches", {
        path: { project_id },
        query: { name },
      }),
    onSuccess: ({ name, copy_ref }) =>
      toast(`Deleted ${name}.${copy_ref ? ` Its commits are kept at ${copy_ref}` : ""}`),
  });

export const useWorktrees = (project_id: string) =>
  useGet("/api/projects/{project_id}/worktrees", {
    path: { project_id },
    staleTime: 0,
    meta: { follows: WORK_CHANGES },
  });

export const useWorktreeStats = (project_id: string) =>
  useGet("/api/projects/{project_id}/worktrees/stats", {
    path: { project_id },
    staleTime: 0,
    meta: { follows: ["worktree.created", "task.finished"] },
  });

export const useDeleteWorktrees = (project_id: string) =>
  useAction("post", "/api/projects/{project_id}/worktrees/delete", {
    path: { project_id },
    onSettled: () => refresh(project_id),
    inline: true,
  });

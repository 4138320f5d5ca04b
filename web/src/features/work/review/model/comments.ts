import type { Schemas } from "@/shared/api/client";
import { useAction, useGet } from "@/shared/api/hooks";
import { FILE_CHANGES } from "./api";

export type Comment = Schemas["PlacedComment"];

export const useComments = (task_id: string) =>
  useGet("/api/tasks/{task_id}/comments", {
    path: { task_id },
    staleTime: 0,
    meta: { follows: [...FILE_CHANGES, "review", "message"], about: task_id },
  });

export function useChangeComment(task_id: string, comment_id: string) {
  const url = "/api/tasks/{task_id}/comments/{comment_id}";
  const edit = useAction("patch", url, { path: { task_id, comment_id } });
  const remove = useAction("delete", url, { path: { task_id, comment_id } });
  return { edit, remove };
}

export const useLastSeen = (task_id: string) =>
  useGet("/api/tasks/{task_id}/seen", {
    path: { task_id },
    meta: { follows: ["review.seen"], about: task_id },
  });

export const useUnseenChanges = (task_id: string, enabled: boolean) =>
  useGet("/api/tasks/{task_id}/unseen", {
    path: { task_id },
    enabled,
    staleTime: 0,
    meta: { follows: [...FILE_CHANGES, "review.seen"], about: task_id },
  });

/** The name of the agent that wrote it, if one did. */
export const agentAuthor = ({ author }: Pick<Comment, "author">) => /^agent:(.*)/.exec(author)?.[1];

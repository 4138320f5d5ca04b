import { useMutation, useQuery } from "@tanstack/react-query";
import { api, body, type Schemas } from "@/shared/api/client";
import { FILE_CHANGES } from "./api";

export type Comment = Schemas["PlacedComment"];

const at = (task_id: string) => ({ params: { path: { task_id } } });

export function useComments(task_id: string) {
  return useQuery({
    queryKey: ["comments", task_id],
    queryFn: () => body(api.GET("/api/tasks/{task_id}/comments", at(task_id))),
    staleTime: 0,
    meta: { follows: [...FILE_CHANGES, "review", "message"], about: task_id },
  });
}

export function useAddComment(task_id: string) {
  return useMutation({
    mutationFn: (comment: Schemas["NewComment"]) =>
      body(api.POST("/api/tasks/{task_id}/comments", { ...at(task_id), body: comment })),
  });
}

export function useChangeComment(task_id: string, comment_id: string) {
  const url = "/api/tasks/{task_id}/comments/{comment_id}";
  const params = { path: { task_id, comment_id } };
  const edit = useMutation({
    mutationFn: (text: string) => body(api.PATCH(url, { params, body: { text } })),
  });
  const remove = useMutation({ mutationFn: () => body(api.DELETE(url, { params })) });
  return { edit, remove };
}

export function useSendComments(task_id: string) {
  return useMutation({
    mutationFn: (how: Schemas["Sending"]) =>
      body(api.POST("/api/tasks/{task_id}/comments/send", { ...at(task_id), body: how })),
    meta: { inline: true },
  });
}

export function useLastSeen(task_id: string) {
  return useQuery({
    queryKey: ["seen", task_id],
    queryFn: () => body(api.GET("/api/tasks/{task_id}/seen", at(task_id))),
    meta: { follows: ["review.seen"], about: task_id },
  });
}

export function useUnseenChanges(task_id: string, enabled: boolean) {
  return useQuery({
    queryKey: ["unseen", task_id],
    queryFn: () => body(api.GET("/api/tasks/{task_id}/unseen", at(task_id))),
    enabled,
    staleTime: 0,
    meta: { follows: [...FILE_CHANGES, "review.seen"], about: task_id },
  });
}

export function useMarkSeen(task_id: string) {
  return useMutation({
    mutationFn: (tree: string) =>
      body(api.PUT("/api/tasks/{task_id}/seen", { ...at(task_id), body: { tree } })),
  });
}

/** The name of the agent that wrote it, if one did. */
export const agentAuthor = ({ author }: Pick<Comment, "author">) => /^agent:(.*)/.exec(author)?.[1];

import { useAction, useGet } from "@/shared/api/hooks";

export const useLatestReview = (task_id: string) =>
  useGet("/api/tasks/{task_id}/reviews", {
    path: { task_id },
    select: (reviews) => reviews[0],
    meta: { follows: ["review.agent_review_changed"], about: task_id },
  });

export function useReviewer(project_id: string) {
  const url = "/api/projects/{project_id}/reviewer";
  const reviewer = useGet(url, {
    path: { project_id },
    meta: { follows: ["project.reviewer_changed"] },
  });
  const change = useAction("put", url, { path: { project_id } });
  return { reviewer, change };
}

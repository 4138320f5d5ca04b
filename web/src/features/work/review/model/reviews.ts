import { useMutation, useQuery } from "@tanstack/react-query";
import { api, body, type Schemas } from "@/shared/api/client";

export function useLatestReview(task_id: string) {
  return useQuery({
    queryKey: ["agent reviews", task_id],
    queryFn: () => body(api.GET("/api/tasks/{task_id}/reviews", { params: { path: { task_id } } })),
    select: (reviews) => reviews[0],
    meta: { follows: ["review.agent_review_changed"], about: task_id },
  });
}

export function useRequestReview(task_id: string) {
  return useMutation({
    mutationFn: (choice: Schemas["ModelChoice"]) =>
      body(
        api.POST("/api/tasks/{task_id}/reviews", { params: { path: { task_id } }, body: choice }),
      ),
    meta: { inline: true },
  });
}

export function useReviewer(project_id: string) {
  const url = "/api/projects/{project_id}/reviewer";
  const params = { path: { project_id } };
  const reviewer = useQuery({
    queryKey: ["reviewer", project_id],
    queryFn: () => body(api.GET(url, { params })),
    meta: { follows: ["project.reviewer_changed"] },
  });
  const change = useMutation({
    mutationFn: (wanted: Schemas["ReviewerChange"]) => body(api.PUT(url, { params, body: wanted })),
  });
  return { reviewer, change };
}

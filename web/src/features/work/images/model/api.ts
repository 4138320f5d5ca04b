import { api, body } from "@/shared/api/client";
import { useGet } from "@/shared/api/hooks";

export const IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];
export const MOST_IMAGES = 10;
export const LARGEST_IMAGE = 10 * 2 ** 20;

export const useImages = (task_id: string) =>
  useGet("/api/tasks/{task_id}/images", {
    path: { task_id },
    meta: { follows: ["image"], about: task_id },
  });

export function addImage(task_id: string, file: File) {
  return body(
    api.POST("/api/tasks/{task_id}/images", {
      params: { path: { task_id } },
      headers: { "Content-Type": "application/octet-stream" },
      body: "",
      bodySerializer: () => file,
    }),
  );
}

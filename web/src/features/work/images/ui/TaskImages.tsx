import { apiAddress } from "@/shared/api/address";
import { useImages } from "../model/api";
import "./images.css";

export function TaskImages({ taskId }: { taskId: string }) {
  const urls =
    useImages(taskId).data?.map(({ id }) => apiAddress(`/api/tasks/${taskId}/images/${id}`)) ?? [];
  if (urls.length === 0) return null;
  return (
    <div className="cluster">
      {urls.map((url, index) => (
        <a key={url} href={url} target="_blank" className="thumbnail large">
          <img src={url} alt={`Image ${index + 1} of the task`} />
        </a>
      ))}
    </div>
  );
}

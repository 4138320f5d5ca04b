import { useProjectName } from "../model/api";

export function ProjectName({ id }: { id: string }) {
  return <span>{useProjectName(id)}</span>;
}

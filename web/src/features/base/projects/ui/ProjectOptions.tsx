import { useProjects } from "../model/api";

export function ProjectOptions() {
  return useProjects().data?.map(({ id, name }) => (
    <option key={id} value={id}>
      {name}
    </option>
  ));
}

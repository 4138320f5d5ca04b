import { FilterSelect, type FilterSelectProps } from "@/shared/ui/filters";
import { useProjects } from "../model/api";
import { ProjectOptions } from "./ProjectOptions";

export function ProjectFilter(props: Omit<FilterSelectProps<string>, "any">) {
  const known = useProjects().data?.map(({ id }) => id);
  return (
    <FilterSelect any="All projects" known={known} {...props}>
      <ProjectOptions />
    </FilterSelect>
  );
}

import { ProjectFilter } from "@/features/base/projects/ui/ProjectFilter";
import { FilterSelect, ResetFilters, SearchField } from "@/shared/ui/filters";
import { Segmented } from "@/shared/ui/Segmented";
import { useMembers } from "../model/api";
import type { BoardView } from "../model/view";
import { MemberOptions } from "./CardFacts";

interface BoardFiltersProps {
  view: BoardView;
  onChange: (change: BoardView) => void;
}

export function BoardFilters({ view, onChange }: BoardFiltersProps) {
  const members = useMembers().data?.map(({ email }) => email);
  const showsEveryProject = view.view === "projects";
  return (
    <div className="filter-bar" role="search">
      <SearchField
        label="Search cards"
        placeholder="Search titles and text"
        value={view.q}
        onChange={(q) => onChange({ q })}
      />
      <ProjectFilter
        label="Project filter"
        disabled={showsEveryProject}
        title={showsEveryProject ? "This view shows every project." : undefined}
        value={view.project}
        onChange={(project) => onChange({ project })}
      />
      <FilterSelect
        label="Assignee filter"
        any="Anyone"
        known={members}
        value={view.assignee}
        onChange={(assignee) => onChange({ assignee })}
      >
        <MemberOptions />
      </FilterSelect>
      <ResetFilters
        view={view}
        filters={showsEveryProject ? ["q", "assignee"] : ["q", "project", "assignee"]}
        onChange={onChange}
      />
      <Segmented
        label="View"
        value={view.view ?? "board"}
        options={{ board: "Board", timeline: "Timeline", projects: "By project" }}
        onChange={(chosen) => onChange({ view: chosen === "board" ? undefined : chosen })}
      />
    </div>
  );
}

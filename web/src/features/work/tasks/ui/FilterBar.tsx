import { ProjectFilter } from "@/features/base/projects/ui/ProjectFilter";
import { Options } from "@/shared/ui/fields";
import { FilterSelect, ResetFilters, SearchField } from "@/shared/ui/filters";
import { Segmented } from "@/shared/ui/Segmented";
import { GROUPS, type TaskFilters } from "../model/filters";
import { FlowOptions } from "./FlowOptions";

interface FilterBarProps {
  filters: TaskFilters;
  onChange: (change: TaskFilters) => void;
}

export function FilterBar({ filters, onChange }: FilterBarProps) {
  const isGraph = filters.view === "graph";
  return (
    <div className="filter-bar" role="search">
      <SearchField
        hidden={isGraph}
        label="Search tasks"
        placeholder="Search tasks, conversations, file names"
        value={filters.q}
        onChange={(q) => onChange({ q })}
      />
      <ProjectFilter
        label="Project"
        value={filters.project}
        onChange={(project) => onChange({ project })}
      />
      <FilterSelect
        hidden={isGraph}
        label="Flow"
        any="Any flow"
        value={filters.flow}
        onChange={(flow) => onChange({ flow })}
      >
        <FlowOptions />
      </FilterSelect>
      <FilterSelect
        hidden={!!filters.view}
        label="Stage"
        any="Any stage"
        value={filters.group}
        onChange={(group) => onChange({ group })}
      >
        <Options of={GROUPS} />
      </FilterSelect>
      {!isGraph && <DateFilter filters={filters} onChange={onChange} />}
      <ResetFilters
        view={filters}
        filters={isGraph ? ["project"] : ["q", "project", "flow", "group", "dated"]}
        onChange={onChange}
      />
      <Segmented
        label="View"
        value={filters.view ?? "list"}
        options={{ list: "List", board: "Board", graph: "Graph" }}
        onChange={(view) =>
          onChange({ view: view === "list" ? undefined : view, group: undefined })
        }
      />
    </div>
  );
}

function DateFilter({ filters, onChange }: FilterBarProps) {
  return (
    <>
      <FilterSelect
        label="Dates"
        any="Any time"
        value={filters.dated}
        onChange={(dated) => onChange({ dated })}
      >
        <option value="created">Added between</option>
        <option value="started">Started between</option>
      </FilterSelect>
      {filters.dated &&
        (["from", "to"] as const).map((end) => (
          <input
            key={end}
            className="input"
            type="date"
            aria-label={end === "from" ? "First day" : "Last day"}
            defaultValue={filters[end]}
            onChange={({ target }) => onChange({ [end]: target.value || undefined })}
          />
        ))}
    </>
  );
}

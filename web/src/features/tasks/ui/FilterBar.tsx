import { useRef } from "react";
import { ProjectOptions } from "@/features/projects/ui/ProjectOptions";
import { useShortcuts } from "@/shared/lib/shortcuts";
import { plural } from "@/shared/lib/text";
import { Button } from "@/shared/ui/Button";
import { Segmented } from "@/shared/ui/Segmented";
import { GROUPS, type Group, type TaskFilters } from "../model/filters";
import type { Flow } from "../model/flows";
import { FlowOptions } from "./FlowBadge";

interface FilterBarProps {
  filters: TaskFilters;
  onChange: (change: TaskFilters) => void;
}

const ANY_TIME = { dated: undefined, from: undefined, to: undefined };

export function FilterBar({ filters, onChange }: FilterBarProps) {
  const isGraph = filters.view === "graph";
  const search = useRef<HTMLInputElement>(null);
  useShortcuts({ "/": () => search.current?.focus() });
  const active = [filters.q, filters.project, filters.flow, filters.group, filters.dated].filter(
    Boolean,
  ).length;
  return (
    <div className="filter-bar" role="search">
      <input
        ref={search}
        className="input"
        hidden={isGraph}
        type="search"
        aria-label="Search tasks"
        placeholder="Search titles, text and ids"
        maxLength={200}
        defaultValue={filters.q}
        onChange={({ target }) => onChange({ q: target.value || undefined })}
      />
      <select
        className="input"
        aria-label="Project"
        value={filters.project ?? ""}
        onChange={({ target }) => onChange({ project: target.value || undefined })}
      >
        <option value="">All projects</option>
        <ProjectOptions />
      </select>
      <select
        className="input"
        hidden={isGraph}
        aria-label="Flow"
        value={filters.flow ?? ""}
        onChange={({ target }) => onChange({ flow: (target.value as Flow) || undefined })}
      >
        <option value="">Any flow</option>
        <FlowOptions />
      </select>
      {!filters.view && (
        <select
          className="input"
          aria-label="Stage"
          value={filters.group ?? ""}
          onChange={({ target }) => onChange({ group: (target.value as Group) || undefined })}
        >
          <option value="">Any stage</option>
          {Object.entries(GROUPS).map(([group, { label }]) => (
            <option key={group} value={group}>
              {label}
            </option>
          ))}
        </select>
      )}
      {!isGraph && <DateFilter filters={filters} onChange={onChange} />}
      {!isGraph && active > 0 && (
        <Button
          variant="quiet"
          onClick={() => {
            search.current!.value = "";
            onChange({
              q: undefined,
              project: undefined,
              flow: undefined,
              group: undefined,
              ...ANY_TIME,
            });
          }}
        >
          {plural(active, "filter")} active. Reset
        </Button>
      )}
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
      <select
        className="input"
        aria-label="Dates"
        value={filters.dated ?? ""}
        onChange={({ target }) =>
          onChange(target.value ? { dated: target.value as TaskFilters["dated"] } : ANY_TIME)
        }
      >
        <option value="">Any time</option>
        <option value="created">Added between</option>
        <option value="started">Started between</option>
      </select>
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

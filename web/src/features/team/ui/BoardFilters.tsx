import { useRef } from "react";
import { useProjects } from "@/features/projects/model/api";
import { ProjectOptions } from "@/features/projects/ui/ProjectOptions";
import { useShortcuts } from "@/shared/lib/shortcuts";
import { Segmented } from "@/shared/ui/Segmented";
import { useMembers } from "../model/api";
import type { BoardView } from "../model/view";
import { MemberOptions } from "./CardFacts";

interface BoardFiltersProps {
  view: BoardView;
  onChange: (change: BoardView) => void;
}

export function BoardFilters({ view, onChange }: BoardFiltersProps) {
  const search = useRef<HTMLInputElement>(null);
  useShortcuts({ "/": () => search.current?.focus() });
  // A select takes its value when it is drawn, so it must be drawn again once it has options.
  const key = [useProjects().isSuccess, useMembers().isSuccess].join();
  const showsEveryProject = view.view === "projects";
  return (
    <div className="filter-bar" role="search">
      <input
        ref={search}
        className="input"
        type="search"
        aria-label="Search cards"
        placeholder="Search titles and text"
        maxLength={200}
        defaultValue={view.q}
        onChange={({ target }) => onChange({ q: target.value || undefined })}
      />
      <select
        key={`project ${key}`}
        className="input"
        aria-label="Project filter"
        disabled={showsEveryProject}
        title={showsEveryProject ? "This view shows every project." : undefined}
        value={view.project ?? ""}
        onChange={({ target }) => onChange({ project: target.value || undefined })}
      >
        <option value="">All projects</option>
        <ProjectOptions />
      </select>
      <select
        key={`assignee ${key}`}
        className="input"
        aria-label="Assignee filter"
        value={view.assignee ?? ""}
        onChange={({ target }) => onChange({ assignee: target.value || undefined })}
      >
        <option value="">Anyone</option>
        <MemberOptions />
      </select>
      <Segmented
        label="View"
        value={view.view ?? "board"}
        options={{ board: "Board", timeline: "Timeline", projects: "By project" }}
        onChange={(chosen) => onChange({ view: chosen === "board" ? undefined : chosen })}
      />
    </div>
  );
}

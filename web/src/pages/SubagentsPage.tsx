import { Plus } from "lucide-react";
import { useState, type ReactElement } from "react";
import { ProjectOptions } from "@/features/projects/ui/ProjectOptions";
import { Orchestrations } from "@/features/subagents/ui/Orchestrations";
import { SubagentDialog } from "@/features/subagents/ui/SubagentDialog";
import { SubagentList } from "@/features/subagents/ui/SubagentList";
import { SubagentUse } from "@/features/subagents/ui/SubagentUse";
import { Button } from "@/shared/ui/Button";
import { Page } from "@/shared/ui/layout";
import { Segmented } from "@/shared/ui/Segmented";
import "@/features/tasks/ui/tasks.css";

const VIEWS = { list: "Subagents", use: "Use", phases: "By phase" };

export function SubagentsPage(): ReactElement {
  const [view, setView] = useState<keyof typeof VIEWS>("list");
  const [project, setProject] = useState<string>();
  const [adding, setAdding] = useState(false);
  return (
    <Page
      reading
      title="Subagents"
      lede="Helpers that a run’s agent can hand a job to."
      actions={
        <Button variant="primary" icon={Plus} onClick={() => setAdding(true)}>
          New subagent
        </Button>
      }
    >
      <div className="filter-bar">
        <Segmented label="View" value={view} options={VIEWS} onChange={setView} />
        {view !== "phases" && (
          <select
            className="input"
            aria-label="Project"
            value={project ?? ""}
            onChange={({ target }) => setProject(target.value || undefined)}
          >
            <option value="">All projects</option>
            <ProjectOptions />
          </select>
        )}
      </div>
      {view === "list" && <SubagentList project={project} />}
      {view === "use" && <SubagentUse project={project} />}
      {view === "phases" && <Orchestrations />}
      {adding && <SubagentDialog project={project} onClose={() => setAdding(false)} />}
    </Page>
  );
}

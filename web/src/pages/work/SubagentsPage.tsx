import { Plus } from "lucide-react";
import { useState, type ReactElement } from "react";
import { ProjectFilter } from "@/features/base/projects/ui/ProjectFilter";
import { readSubagentsView, VIEWS } from "@/features/work/subagents/model/view";
import { Orchestrations } from "@/features/work/subagents/ui/Orchestrations";
import { SubagentDialog } from "@/features/work/subagents/ui/SubagentDialog";
import { SubagentList } from "@/features/work/subagents/ui/SubagentList";
import { SubagentUse } from "@/features/work/subagents/ui/SubagentUse";
import { useView } from "@/shared/lib/view";
import { Button } from "@/shared/ui/Button";
import { Page } from "@/shared/ui/layout";
import { Segmented } from "@/shared/ui/Segmented";

export function SubagentsPage(): ReactElement {
  const [{ view = "list", project }, { change }] = useView(readSubagentsView);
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
        <Segmented
          label="View"
          value={view}
          options={VIEWS}
          onChange={(view) => change({ view })}
        />
        {view !== "phases" && (
          <ProjectFilter
            label="Project"
            value={project}
            onChange={(project) => change({ project })}
          />
        )}
      </div>
      {view === "list" && <SubagentList project={project} />}
      {view === "use" && <SubagentUse project={project} />}
      {view === "phases" && <Orchestrations />}
      {adding && <SubagentDialog project={project} onClose={() => setAdding(false)} />}
    </Page>
  );
}

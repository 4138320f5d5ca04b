import { Link, useNavigate, useSearch } from "@tanstack/react-router";
import { Tabs } from "radix-ui";
import { useState, type ReactElement } from "react";
import type { Place } from "@/features/docs/model/place";
import { Library } from "@/features/docs/ui/Library";
import { Jobs } from "@/features/jobs/ui/Jobs";
import { NewJobDialog } from "@/features/jobs/ui/NewJobDialog";
import { useProjects } from "@/features/projects/model/api";
import { ProjectOptions } from "@/features/projects/ui/ProjectOptions";
import { remembered, useStore } from "@/shared/lib/store";
import { Button } from "@/shared/ui/Button";
import { Empty, Loaded } from "@/shared/ui/states";
import "./workspace.css";

const lastProject = remembered("docs-project", String);

export function DocsPage(): ReactElement {
  const place = useSearch({ from: "/docs" });
  const last = useStore(lastProject);
  const navigate = useNavigate();
  const go = (search: Place) => void navigate({ to: "/docs", search });
  return (
    <div className="workspace">
      <Loaded query={useProjects()}>
        {(projects) => {
          const usual = (projects.find(({ id }) => id === last) ?? projects[0])?.id;
          if (!usual) return <NoProjects />;
          // Only the list of PRDs can be of all projects.
          const project = place.project ?? (place.tab ? "" : usual);
          return (
            <>
              <header className="docs-header">
                <h1>Docs</h1>
                <select
                  className="input"
                  aria-label="Project"
                  value={project}
                  onChange={({ target: { value } }) => {
                    if (value) lastProject.set(value);
                    go({ project: value || undefined, tab: place.tab });
                  }}
                >
                  {place.tab && <option value="">All projects</option>}
                  <ProjectOptions />
                </select>
              </header>
              <Tabs.Root
                className="workspace-body"
                value={place.tab ?? "library"}
                onValueChange={(tab) =>
                  go({ project: project || usual, tab: tab === "jobs" ? tab : undefined })
                }
              >
                <Tabs.List className="tabs" aria-label="Views of the docs">
                  <Tabs.Trigger value="library">Library</Tabs.Trigger>
                  <Tabs.Trigger value="jobs">PRDs and jobs</Tabs.Trigger>
                </Tabs.List>
                <Tabs.Content value={place.tab ?? "library"} className="workspace-view">
                  {place.tab ? (
                    <Jobs project={place.project} />
                  ) : (
                    <Library key={project} {...place} project={project} />
                  )}
                </Tabs.Content>
              </Tabs.Root>
            </>
          );
        }}
      </Loaded>
    </div>
  );
}

function NoProjects() {
  const [open, setOpen] = useState(false);
  const action = (
    <div className="cluster">
      <Link to="/projects" className="button primary">
        Add a project
      </Link>
      <Button onClick={() => setOpen(true)}>Scaffold one from an idea</Button>
    </div>
  );
  return (
    <>
      <header className="docs-header">
        <h1>Docs</h1>
      </header>
      <Empty title="No projects yet" action={action}>
        A project’s documents are read from its repository.
      </Empty>
      {open && <NewJobDialog kind="scaffold" onClose={() => setOpen(false)} />}
    </>
  );
}

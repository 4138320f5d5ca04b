import { Link } from "@tanstack/react-router";
import { useState, type ReactElement } from "react";
import { readPlace } from "@/features/work/docs/model/place";
import { Library } from "@/features/work/docs/ui/Library";
import { Jobs } from "@/features/code/jobs/ui/Jobs";
import { NewJobDialog } from "@/features/code/jobs/ui/NewJobDialog";
import { useProjects } from "@/features/base/projects/model/api";
import { ProjectFilter } from "@/features/base/projects/ui/ProjectFilter";
import { remembered } from "@/shared/lib/store";
import { useView } from "@/shared/lib/view";
import { Button } from "@/shared/ui/Button";
import { Empty } from "@/shared/ui/states";
import { InProject, ProjectHeader } from "../oneProject";
import { WorkspaceTabs } from "../WorkspaceTabs";

const lastProject = remembered("docs-project", String);

const TABS = { library: "Library", jobs: "PRDs and jobs" };

export function DocsPage(): ReactElement {
  const [{ tab, project }] = useView(readPlace);
  const isEmpty = useProjects().data?.length === 0;
  return (
    <div className="workspace">
      {isEmpty ? (
        <NoProjects />
      ) : tab === "jobs" && !project ? (
        <Workspace />
      ) : (
        <InProject last={lastProject}>{(project) => <Workspace project={project} />}</InProject>
      )}
    </div>
  );
}

/** Only the list of PRDs can be of all projects. */
function Workspace({ project }: { project?: string }) {
  const [{ tab = "library" }, { change, show }] = useView(readPlace);
  const library = tab === "library" && project;
  return (
    <>
      {library ? (
        <ProjectHeader title="Docs" project={project} />
      ) : (
        <header className="workspace-header of-project">
          <h1>Docs</h1>
          <ProjectFilter
            label="Project"
            value={project}
            onChange={(project) => change({ project })}
          />
        </header>
      )}
      <WorkspaceTabs
        label="Views of the docs"
        value={tab}
        tabs={TABS}
        onChange={(tab) => show({ tab })}
      >
        {library ? <Library project={project} /> : <Jobs project={project} />}
      </WorkspaceTabs>
    </>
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
      <header className="workspace-header of-project">
        <h1>Docs</h1>
      </header>
      <Empty title="No projects yet" action={action}>
        A project’s documents are read from its repository.
      </Empty>
      {open && <NewJobDialog kind="scaffold" onClose={() => setOpen(false)} />}
    </>
  );
}

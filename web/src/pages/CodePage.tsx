import { Navigate } from "@tanstack/react-router";
import { Tabs } from "radix-ui";
import { useEffect, type ReactElement } from "react";
import { Changelog } from "@/features/changelog/ui/Changelog";
import { useLiveRepository } from "@/features/ide/model/api";
import { CODE_TABS, useCodeView, type CodeTab } from "@/features/ide/model/view";
import { Branches } from "@/features/ide/ui/Branches";
import "@/features/ide/ui/code.css";
import { Explorer } from "@/features/ide/ui/Explorer";
import { Graph } from "@/features/ide/ui/Graph";
import { Worktrees } from "@/features/ide/ui/Worktrees";
import { useProjects } from "@/features/projects/model/api";
import { NoSuchProject } from "@/features/projects/ui/NoSuchProject";
import { ProjectOptions } from "@/features/projects/ui/ProjectOptions";
import { remembered } from "@/shared/lib/store";
import { Loaded } from "@/shared/ui/states";
import "./workspace.css";

const VIEWS = {
  explorer: Explorer,
  graph: Graph,
  branches: Branches,
  worktrees: Worktrees,
  changelog: Changelog,
};
const lastProject = remembered("code-project", (saved) => String(saved));

export function CodePage(): ReactElement {
  const [view] = useCodeView();
  return (
    <div className="workspace code-page">
      <Loaded query={useProjects()}>
        {(projects) => {
          const usual = projects.find(({ id }) => id === lastProject.get()) ?? projects[0];
          if (!view.project && usual) {
            return <Navigate to="/code" search={{ ...view, project: usual.id }} replace />;
          }
          const project = projects.find(({ id }) => id === view.project);
          return project ? (
            <Workspace key={project.id} project={project.id} />
          ) : (
            <NoSuchProject hasOthers={projects.length > 0} />
          );
        }}
      </Loaded>
    </div>
  );
}

function Workspace({ project }: { project: string }) {
  const [{ tab = "explorer" }, show] = useCodeView();
  const View = VIEWS[tab];
  useLiveRepository(project);
  useEffect(() => lastProject.set(project), [project]);
  return (
    <>
      <header className="workspace-header">
        <h1>Code</h1>
        <select
          className="input"
          aria-label="Project"
          value={project}
          onChange={({ target }) => show({ project: target.value })}
        >
          <ProjectOptions />
        </select>
      </header>
      <Tabs.Root
        className="workspace-body"
        value={tab}
        onValueChange={(to) => show({ tab: to as CodeTab })}
      >
        <Tabs.List className="tabs" aria-label="Views of the project">
          {Object.entries(CODE_TABS).map(([name, label]) => (
            <Tabs.Trigger key={name} value={name}>
              {label}
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        <Tabs.Content key={tab} value={tab} className="workspace-view">
          <View project={project} />
        </Tabs.Content>
      </Tabs.Root>
    </>
  );
}

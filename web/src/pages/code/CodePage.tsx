import type { ReactElement } from "react";
import { Changelog } from "@/features/code/changelog/ui/Changelog";
import { useLiveRepository } from "@/features/code/ide/model/api";
import { CODE_TABS, useCodeView } from "@/features/code/ide/model/view";
import { Branches } from "@/features/code/ide/ui/Branches";
import { Explorer } from "@/features/code/ide/ui/Explorer";
import { Graph } from "@/features/code/ide/ui/Graph";
import { Worktrees } from "@/features/code/ide/ui/Worktrees";
import { remembered } from "@/shared/lib/store";
import { InProject, ProjectHeader } from "../oneProject";
import { WorkspaceTabs } from "../WorkspaceTabs";

const VIEWS = {
  explorer: Explorer,
  graph: Graph,
  branches: Branches,
  worktrees: Worktrees,
  changelog: Changelog,
};
const lastProject = remembered("code-project", String);

export function CodePage(): ReactElement {
  return (
    <div className="workspace">
      <InProject last={lastProject}>{(project) => <Workspace project={project} />}</InProject>
    </div>
  );
}

function Workspace({ project }: { project: string }) {
  const [{ tab = "explorer" }, { show }] = useCodeView();
  const View = VIEWS[tab];
  useLiveRepository(project);
  return (
    <>
      <ProjectHeader title="Code" project={project} />
      <WorkspaceTabs
        label="Views of the project"
        value={tab}
        tabs={CODE_TABS}
        onChange={(tab) => show({ tab })}
      >
        <View project={project} />
      </WorkspaceTabs>
    </>
  );
}

import { Ban, FolderGit2, Mail, Sprout, UserPlus } from "lucide-react";
import { useState, type ReactElement } from "react";
import { useCrew, useCrews, useOpenGate, type Crew } from "@/features/crew/model/api";
import { CREW_TABS, useCrewView, type CrewTab } from "@/features/crew/model/view";
import { Blueprint } from "@/features/crew/ui/Blueprint";
import { Claims } from "@/features/crew/ui/Claims";
import { MailDialog } from "@/features/crew/ui/Compose";
import { Context } from "@/features/crew/ui/Context";
import { SetUpDialog, JoinDialog, SpawnDialog } from "@/features/crew/ui/dialogs";
import { Gate, Invitation } from "@/features/crew/ui/Founding";
import { Issues } from "@/features/crew/ui/Issues";
import { Mailbox } from "@/features/crew/ui/Mailbox";
import { Ownership } from "@/features/crew/ui/Ownership";
import { Terminals } from "@/features/crew/ui/Terminals";
import { Tree } from "@/features/crew/ui/Tree";
import { Library } from "@/features/work/docs/ui/Library";
import { useLiveRepository } from "@/features/code/ide/model/api";
import { Graph } from "@/features/code/ide/ui/Graph";
import { Worktrees } from "@/features/code/ide/ui/Worktrees";
import { useNarrow } from "@/shared/lib/media";
import { remembered } from "@/shared/lib/store";
import { Button } from "@/shared/ui/Button";
import { Menu } from "@/shared/ui/Menu";
import { Loaded } from "@/shared/ui/states";
import { InProject, ProjectHeader } from "../oneProject";
import { WorkspaceTabs } from "../WorkspaceTabs";

const VIEWS = {
  tree: Tree,
  terminals: Terminals,
  mail: Mailbox,
  blueprint: Blueprint,
  ownership: Ownership,
  context: Context,
  claims: Claims,
  issues: Issues,
  graph: Graph,
  worktrees: Worktrees,
  docs: Library,
};
const lastProject = remembered("crew-project", String);

export function CrewPage(): ReactElement {
  return (
    <div className="workspace crew-page">
      <Loaded query={useCrews()}>
        {([first]) => (
          <InProject last={lastProject} usual={first?.id}>
            {(project) => <Workspace project={project} />}
          </InProject>
        )}
      </Loaded>
    </div>
  );
}

function Workspace({ project }: { project: string }) {
  const query = useCrew(project);
  const gate = useOpenGate(project);
  const narrow = useNarrow();
  const [dialog, setDialog] = useState<"found" | "spawn" | "mail" | "join">();
  const onClose = () => setDialog(undefined);
  const hasCrew = !!query.data?.specialists.length;
  return (
    <>
      <ProjectHeader title="Crew" project={project}>
        {hasCrew && (
          <>
            {!narrow && (
              <Button icon={UserPlus} onClick={() => setDialog("spawn")}>
                Spawn a specialist
              </Button>
            )}
            <Button variant="primary" icon={Mail} onClick={() => setDialog("mail")}>
              New mail
            </Button>
            <Menu
              label="More actions"
              items={[
                narrow && {
                  label: "Spawn a specialist",
                  icon: UserPlus,
                  act: () => setDialog("spawn"),
                },
                { label: "Join a repository", icon: FolderGit2, act: () => setDialog("join") },
                query.data?.phase === "working"
                  ? { label: "Set up a crew", icon: Sprout, act: () => setDialog("found") }
                  : { label: "Cancel the setup", icon: Ban, act: () => gate.mutate("cancel") },
              ]}
            />
          </>
        )}
      </ProjectHeader>
      <Loaded query={query}>
        {(crew) => (
          <>
            {crew.phase !== "working" && <Gate crew={crew} phase={crew.phase} />}
            {hasCrew ? (
              <CrewWorkspace crew={crew} project={project} />
            ) : (
              <Invitation onSetUp={() => setDialog("found")} onSpawn={() => setDialog("spawn")} />
            )}
            {dialog === "found" && <SetUpDialog {...{ project, onClose }} />}
            {dialog === "spawn" && <SpawnDialog {...{ crew, project, onClose }} />}
            {dialog === "mail" && <MailDialog {...{ crew, onClose }} />}
            {dialog === "join" && <JoinDialog {...{ crew, onClose }} />}
          </>
        )}
      </Loaded>
    </>
  );
}

/** A crew can span several repositories. Git and the docs are those of `project`. */
function CrewWorkspace({ crew, project }: { crew: Crew; project: string }) {
  const [view, { show }] = useCrewView();
  const narrow = useNarrow();
  // Where there is room, the tree stands beside every view.
  const tabs = Object.fromEntries(Object.entries(CREW_TABS).slice(narrow ? 0 : 1));
  const tab = view.tab && view.tab in tabs ? view.tab : narrow ? "tree" : "terminals";
  const View = VIEWS[tab];
  useLiveRepository(project);
  const counts: Partial<Record<CrewTab, number>> = {
    terminals: crew.specialists.filter(({ status }) => status === "waiting").length,
    mail: crew.unread,
    ownership: crew.specialists.flatMap(({ trespasses }) => trespasses).length,
    issues: crew.open_issues,
  };
  return (
    <div className="cockpit">
      {!narrow && <Tree crew={crew} />}
      <WorkspaceTabs
        label="Views of the crew"
        value={tab}
        tabs={tabs}
        mark={(name) => !!counts[name] && <span className="count">{counts[name]}</span>}
        onChange={(tab) => show({ tab })}
      >
        <View crew={crew} project={project} />
      </WorkspaceTabs>
    </div>
  );
}

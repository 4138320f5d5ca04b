import { Navigate, useNavigate } from "@tanstack/react-router";
import { Ban, BookOpen, FolderGit2, GitBranch, Mail, Sprout, UserPlus } from "lucide-react";
import { Tabs } from "radix-ui";
import { useEffect, useState, type ReactElement } from "react";
import { useCrew, useCrews, useOpenGate, type Crew } from "@/features/crew/model/api";
import { CREW_TABS, useCrewView, type CrewTab } from "@/features/crew/model/view";
import { Blueprint } from "@/features/crew/ui/Blueprint";
import { Claims } from "@/features/crew/ui/Claims";
import { MailDialog } from "@/features/crew/ui/Compose";
import { Context } from "@/features/crew/ui/Context";
import { FoundDialog, JoinDialog, SpawnDialog } from "@/features/crew/ui/dialogs";
import { Gate, Invitation } from "@/features/crew/ui/Founding";
import { Issues } from "@/features/crew/ui/Issues";
import { Mailbox } from "@/features/crew/ui/Mailbox";
import { Ownership } from "@/features/crew/ui/Ownership";
import { Terminals } from "@/features/crew/ui/Terminals";
import { Tree } from "@/features/crew/ui/Tree";
import { useProjects } from "@/features/projects/model/api";
import { NoSuchProject } from "@/features/projects/ui/NoSuchProject";
import { ProjectOptions } from "@/features/projects/ui/ProjectOptions";
import { useNarrow } from "@/shared/lib/media";
import { remembered } from "@/shared/lib/store";
import { Button } from "@/shared/ui/Button";
import { Menu } from "@/shared/ui/Menu";
import { Loaded } from "@/shared/ui/states";
import { bringIntoView } from "./taskTabs";
import "./workspace.css";

const VIEWS = {
  tree: Tree,
  terminals: Terminals,
  mail: Mailbox,
  blueprint: Blueprint,
  ownership: Ownership,
  context: Context,
  claims: Claims,
  issues: Issues,
};
const lastProject = remembered("crew-project", String);

export function CrewPage(): ReactElement {
  const [view] = useCrewView();
  return (
    <div className="workspace crew-page">
      <Loaded query={useProjects()}>
        {(projects) => {
          const ids = projects.map(({ id }) => id);
          if (!view.project && ids.length > 0) return <ToUsualProject ids={ids} />;
          return view.project && ids.includes(view.project) ? (
            <Workspace key={view.project} project={view.project} />
          ) : (
            <NoSuchProject hasOthers={ids.length > 0} />
          );
        }}
      </Loaded>
    </div>
  );
}

function ToUsualProject({ ids }: { ids: string[] }) {
  const [view] = useCrewView();
  return (
    <Loaded query={useCrews()}>
      {(crews) => {
        const project = [lastProject.get(), crews[0]?.id].find((id) => id && ids.includes(id));
        return <Navigate to="/crew" search={{ ...view, project: project ?? ids[0] }} replace />;
      }}
    </Loaded>
  );
}

function Workspace({ project }: { project: string }) {
  const query = useCrew(project);
  const gate = useOpenGate(project);
  const [, show] = useCrewView();
  const navigate = useNavigate();
  const narrow = useNarrow();
  const [dialog, setDialog] = useState<"found" | "spawn" | "mail" | "join">();
  const onClose = () => setDialog(undefined);
  const hasCrew = !!query.data?.specialists.length;
  useEffect(() => lastProject.set(project), [project]);
  return (
    <>
      <header className="workspace-header">
        <h1>Crew</h1>
        <select
          className="input"
          aria-label="Project"
          value={project}
          onChange={({ target }) => show({ project: target.value })}
        >
          <ProjectOptions />
        </select>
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
                  ? { label: "Found a crew", icon: Sprout, act: () => setDialog("found") }
                  : { label: "Call off the founding", icon: Ban, act: () => gate.mutate("cancel") },
                {
                  label: "Git and worktrees",
                  icon: GitBranch,
                  act: () => void navigate({ to: "/code", search: { project, tab: "worktrees" } }),
                },
                {
                  label: "Document library",
                  icon: BookOpen,
                  act: () => void navigate({ to: "/docs", search: { project } }),
                },
              ]}
            />
          </>
        )}
      </header>
      <Loaded query={query}>
        {(crew) => (
          <>
            {crew.phase !== "working" && <Gate crew={crew} phase={crew.phase} />}
            {hasCrew ? (
              <Cockpit crew={crew} />
            ) : (
              <Invitation onFound={() => setDialog("found")} onSpawn={() => setDialog("spawn")} />
            )}
            {dialog === "found" && <FoundDialog {...{ project, onClose }} />}
            {dialog === "spawn" && <SpawnDialog {...{ crew, project, onClose }} />}
            {dialog === "mail" && <MailDialog {...{ crew, onClose }} />}
            {dialog === "join" && <JoinDialog {...{ crew, onClose }} />}
          </>
        )}
      </Loaded>
    </>
  );
}

function Cockpit({ crew }: { crew: Crew }) {
  const [view, show] = useCrewView();
  const narrow = useNarrow();
  // Where there is room, the tree stands beside every view.
  const tabs = (Object.keys(CREW_TABS) as CrewTab[]).slice(narrow ? 0 : 1);
  const tab = tabs.find((name) => name === view.tab) ?? tabs[0]!;
  const View = VIEWS[tab];
  const counts: Partial<Record<CrewTab, number>> = {
    terminals: crew.specialists.filter(({ status }) => status === "waiting").length,
    mail: crew.unread,
    ownership: crew.specialists.flatMap(({ trespasses }) => trespasses).length,
    issues: crew.open_issues,
  };
  return (
    <div className="cockpit">
      {!narrow && <Tree crew={crew} />}
      <Tabs.Root
        className="workspace-body"
        value={tab}
        onValueChange={(to) => show({ tab: to as CrewTab })}
      >
        <Tabs.List className="tabs" aria-label="Views of the crew">
          {tabs.map((name) => (
            <Tabs.Trigger key={name} value={name} ref={name === tab ? bringIntoView : undefined}>
              {CREW_TABS[name]}
              {!!counts[name] && <span className="count">{counts[name]}</span>}
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        <Tabs.Content key={tab} value={tab} className="workspace-view">
          <View crew={crew} />
        </Tabs.Content>
      </Tabs.Root>
    </div>
  );
}

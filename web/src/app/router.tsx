import {
  createRootRoute,
  createRoute,
  createRouter,
  lazyRouteComponent,
  Link,
} from "@tanstack/react-router";
import type { ReactElement } from "react";
import { readAccessView } from "@/features/base/accounts/model/view";
import { readAssistantsView } from "@/features/assistant/model/view";
import { readCrewView } from "@/features/crew/model/view";
import { readPlace } from "@/features/work/docs/model/place";
import { readHealthView } from "@/features/fleet/hosts/model/view";
import { readCodeView } from "@/features/code/ide/model/view";
import { readSubagentsView } from "@/features/work/subagents/model/view";
import { readSummaryView } from "@/features/automation/summary/model/view";
import { readFilters } from "@/features/work/tasks/model/filters";
import { prefetchBoard } from "@/features/people/team/model/api";
import { readBoardView } from "@/features/people/team/model/view";
import { readTriageView } from "@/features/people/tickets/model/view";
import { readUsageView } from "@/features/work/usage/model/view";
import { InboxPage } from "@/pages/work/InboxPage";
import { OverviewPage } from "@/pages/work/OverviewPage";
import { readSettingsView } from "@/pages/base/settingsTabs";
import { RUN_TABS, type RunTab } from "@/pages/runs/runTabs";
import { TASK_TABS, type TaskTab } from "@/pages/work/taskTabs";
import { whenServerIsUp } from "@/shared/api/outage";
import { readKey, readPage, readPath, readText, type Search } from "@/shared/lib/params";
import { readPaged, remembering } from "@/shared/lib/view";
import { Page } from "@/shared/ui/layout";
import { Failed, Loading } from "@/shared/ui/states";
import { Shell } from "./Shell";

const root = createRootRoute({ component: Shell });
const getParentRoute = () => root;

const lazyPage: typeof lazyRouteComponent = (load, name) =>
  lazyRouteComponent(whenServerIsUp(load), name);
const GridsPage = lazyPage(() => import("@/pages/runs/GridsPage"), "GridsPage");

// Declared apart: inside `addChildren`, their parameters would be inferred as `any`.
const routes = [
  createRoute({ getParentRoute, path: "/", component: OverviewPage }),
  createRoute({ getParentRoute, path: "/inbox", component: InboxPage }),
  createRoute({
    getParentRoute,
    path: "/tasks",
    ...remembering("task", readFilters),
    component: lazyPage(() => import("@/pages/work/TasksPage"), "TasksPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/tasks/$taskId",
    validateSearch: ({ tab, doc }: Search): { tab?: TaskTab; doc?: string } => ({
      doc: readPath(doc),
      tab: readKey(TASK_TABS, tab),
    }),
    component: lazyPage(() => import("@/pages/work/TaskPage"), "TaskPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/runs",
    validateSearch: readPaged,
    component: lazyPage(() => import("@/pages/runs/RunsPage"), "RunsPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/runs/$runId",
    validateSearch: ({ launch, tab }: Search): { launch?: string; tab?: RunTab } => ({
      tab: readKey(RUN_TABS, tab),
      launch: readText(launch),
    }),
    component: lazyPage(() => import("@/pages/runs/RunPage"), "RunPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/queue",
    validateSearch: readPaged,
    component: lazyPage(() => import("@/pages/work/QueuePage"), "QueuePage"),
  }),
  createRoute({
    getParentRoute,
    path: "/code",
    ...remembering("code", readCodeView, {
      perProject: true,
      except: ["worktree", "path", "changes", "commit", "before", "after", "base", "entry"],
    }),
    component: lazyPage(() => import("@/pages/code/CodePage"), "CodePage"),
  }),
  createRoute({
    getParentRoute,
    path: "/crew",
    ...remembering("crew", readCrewView, {
      perProject: true,
      except: ["thread", "folder", "commit", "before", "after", "path", "at"],
    }),
    component: lazyPage(() => import("@/pages/crew/CrewPage"), "CrewPage"),
  }),
  createRoute({ getParentRoute, path: "/grids", component: GridsPage }),
  createRoute({ getParentRoute, path: "/grids/$gridId", component: GridsPage }),
  createRoute({
    getParentRoute,
    path: "/autopilot",
    ...remembering("autopilot", readSummaryView),
    component: lazyPage(() => import("@/pages/work/AutopilotPage"), "AutopilotPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/lead",
    validateSearch: readPaged,
    component: lazyPage(() => import("@/pages/automation/LeadPage"), "LeadPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/subagents",
    ...remembering("subagents", readSubagentsView),
    component: lazyPage(() => import("@/pages/work/SubagentsPage"), "SubagentsPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/docs",
    ...remembering("docs", readPlace, { perProject: true, except: ["path", "at"] }),
    component: lazyPage(() => import("@/pages/work/DocsPage"), "DocsPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/projects",
    component: lazyPage(() => import("@/pages/base/ProjectsPage"), "ProjectsPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/projects/$projectId",
    component: lazyPage(() => import("@/pages/base/ProjectPage"), "ProjectPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/notifications",
    validateSearch: readPaged,
    component: lazyPage(() => import("@/pages/base/NotificationsPage"), "NotificationsPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/usage",
    ...remembering("usage", readUsageView),
    component: lazyPage(() => import("@/pages/work/UsagePage"), "UsagePage"),
  }),
  createRoute({
    getParentRoute,
    path: "/team",
    ...remembering("team", readBoardView),
    loader: ({ location }): void => prefetchBoard(readBoardView(location.search)),
    component: lazyPage(() => import("@/pages/people/TeamPage"), "TeamPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/triage",
    ...remembering("triage", readTriageView, { except: ["ticket"] }),
    component: lazyPage(() => import("@/pages/people/TriagePage"), "TriagePage"),
  }),
  createRoute({
    getParentRoute,
    path: "/clients",
    validateSearch: ({ chat, page }: Search): { chat?: string; page?: number } => ({
      chat: readText(chat),
      page: readPage(page),
    }),
    component: lazyPage(() => import("@/pages/people/ClientsPage"), "ClientsPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/assistants",
    ...remembering("assistants", readAssistantsView),
    component: lazyPage(() => import("@/pages/assistant/AssistantsPage"), "AssistantsPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/hosts",
    component: lazyPage(() => import("@/pages/fleet/HostsPage"), "HostsPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/hosts/$hostId",
    ...remembering("host", readHealthView),
    component: lazyPage(() => import("@/pages/fleet/HostPage"), "HostPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/storage",
    component: lazyPage(() => import("@/pages/work/StoragePage"), "StoragePage"),
  }),
  createRoute({
    getParentRoute,
    path: "/machines",
    component: lazyPage(() => import("@/pages/fleet/MachinesPage"), "MachinesPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/machines/$machine/runs/$runId",
    component: lazyPage(() => import("@/pages/fleet/RemoteRunPage"), "RemoteRunPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/access",
    ...remembering("access", readAccessView),
    component: lazyPage(() => import("@/pages/base/AccessPage"), "AccessPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/settings",
    ...remembering("settings", readSettingsView),
    component: lazyPage(() => import("@/pages/base/SettingsPage"), "SettingsPage"),
  }),
] as const;

export function makeRouter() {
  return createRouter({
    routeTree: root.addChildren(routes),
    defaultPreload: "intent",
    defaultPendingComponent: (): ReactElement => (
      <Page reading title="Waiting for the server">
        <Loading />
      </Page>
    ),
    defaultPendingMinMs: 0,
    scrollRestoration: true,
    scrollToTopSelectors: ["#main"],
    defaultNotFoundComponent: (): ReactElement => (
      <Page reading title="No such page">
        <Link to="/" className="link">
          Go to the overview
        </Link>
      </Page>
    ),
    defaultErrorComponent: ({ error }): ReactElement => (
      <Page reading title="This page failed">
        <Failed error={error as Error} retry={() => location.reload()} />
      </Page>
    ),
  });
}

declare module "@tanstack/react-router" {
  interface Register {
    router: ReturnType<typeof makeRouter>;
  }
}

import {
  createRootRoute,
  createRoute,
  createRouter,
  lazyRouteComponent,
  Link,
  redirect,
} from "@tanstack/react-router";
import type { ReactElement } from "react";
import { readCrewView } from "@/features/crew/model/view";
import { readView } from "@/features/ide/model/view";
import { readPlace } from "@/features/docs/model/place";
import { lastFilters, readFilters } from "@/features/tasks/model/filters";
import { prefetchBoard } from "@/features/team/model/api";
import { readBoardView } from "@/features/team/model/view";
import { readTriageView } from "@/features/tickets/model/view";
import { InboxPage } from "@/pages/InboxPage";
import { OverviewPage } from "@/pages/OverviewPage";
import { SETTINGS_TABS, type SettingsTab, type SettingsView } from "@/pages/settingsTabs";
import { TASK_TABS, type TaskTab } from "@/pages/taskTabs";
import { oneOf } from "@/shared/lib/store";
import { Page } from "@/shared/ui/layout";
import { readPage } from "@/shared/ui/Pager";
import { Failed } from "@/shared/ui/states";
import { Shell } from "./Shell";

type Search = Record<string, unknown>;

const root = createRootRoute({ component: Shell });
const getParentRoute = () => root;
const paged = ({ page }: Search): { page?: number } => ({ page: readPage(page) });
const isSet = (filters: object) => Object.values(filters).some((value) => value !== undefined);
const GridsPage = lazyRouteComponent(() => import("@/pages/GridsPage"), "GridsPage");

// Declared apart: inside `addChildren`, their parameters would be inferred as `any`.
const routes = [
  createRoute({ getParentRoute, path: "/", component: OverviewPage }),
  createRoute({ getParentRoute, path: "/inbox", component: InboxPage }),
  createRoute({
    getParentRoute,
    path: "/tasks",
    validateSearch: (search: Search) => readFilters(search),
    beforeLoad: ({ search }): void => {
      if (isSet(search) || !isSet(lastFilters.get())) return;
      redirect({ to: "/tasks", search: lastFilters.get(), replace: true, throw: true });
    },
    component: lazyRouteComponent(() => import("@/pages/TasksPage"), "TasksPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/tasks/$taskId",
    validateSearch: ({ tab, doc }: Search): { tab?: TaskTab; doc?: string } => ({
      doc: typeof doc === "string" ? doc : undefined,
      tab: oneOf([undefined, ...(Object.keys(TASK_TABS) as TaskTab[])], tab),
    }),
    component: lazyRouteComponent(() => import("@/pages/TaskPage"), "TaskPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/runs",
    validateSearch: paged,
    component: lazyRouteComponent(() => import("@/pages/RunsPage"), "RunsPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/runs/$runId",
    validateSearch: ({ launch }: Search): { launch?: string } => ({
      launch: typeof launch === "string" ? launch : undefined,
    }),
    component: lazyRouteComponent(() => import("@/pages/RunPage"), "RunPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/queue",
    validateSearch: paged,
    component: lazyRouteComponent(() => import("@/pages/QueuePage"), "QueuePage"),
  }),
  createRoute({
    getParentRoute,
    path: "/code",
    validateSearch: (search: Search) => readView(search),
    component: lazyRouteComponent(() => import("@/pages/CodePage"), "CodePage"),
  }),
  createRoute({
    getParentRoute,
    path: "/crew",
    validateSearch: (search: Search) => readCrewView(search),
    component: lazyRouteComponent(() => import("@/pages/CrewPage"), "CrewPage"),
  }),
  createRoute({ getParentRoute, path: "/grids", component: GridsPage }),
  createRoute({ getParentRoute, path: "/grids/$gridId", component: GridsPage }),
  createRoute({
    getParentRoute,
    path: "/autopilot",
    component: lazyRouteComponent(() => import("@/pages/AutopilotPage"), "AutopilotPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/lead",
    validateSearch: paged,
    component: lazyRouteComponent(() => import("@/pages/LeadPage"), "LeadPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/subagents",
    component: lazyRouteComponent(() => import("@/pages/SubagentsPage"), "SubagentsPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/docs",
    validateSearch: (search: Search) => readPlace(search),
    component: lazyRouteComponent(() => import("@/pages/DocsPage"), "DocsPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/projects",
    component: lazyRouteComponent(() => import("@/pages/ProjectsPage"), "ProjectsPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/projects/$projectId",
    component: lazyRouteComponent(() => import("@/pages/ProjectPage"), "ProjectPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/notifications",
    validateSearch: paged,
    component: lazyRouteComponent(() => import("@/pages/NotificationsPage"), "NotificationsPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/usage",
    component: lazyRouteComponent(() => import("@/pages/UsagePage"), "UsagePage"),
  }),
  createRoute({
    getParentRoute,
    path: "/team",
    validateSearch: (search: Search) => readBoardView(search),
    beforeLoad: ({ search }): void => prefetchBoard(search),
    component: lazyRouteComponent(() => import("@/pages/TeamPage"), "TeamPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/triage",
    validateSearch: (search: Search) => readTriageView(search),
    component: lazyRouteComponent(() => import("@/pages/TriagePage"), "TriagePage"),
  }),
  createRoute({
    getParentRoute,
    path: "/clients",
    validateSearch: ({ chat, page }: Search): { chat?: string; page?: number } => ({
      chat: typeof chat === "string" ? chat : undefined,
      page: readPage(page),
    }),
    component: lazyRouteComponent(() => import("@/pages/ClientsPage"), "ClientsPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/assistants",
    component: lazyRouteComponent(() => import("@/pages/AssistantsPage"), "AssistantsPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/hosts",
    component: lazyRouteComponent(() => import("@/pages/HostsPage"), "HostsPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/hosts/$hostId",
    component: lazyRouteComponent(() => import("@/pages/HostPage"), "HostPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/storage",
    component: lazyRouteComponent(() => import("@/pages/StoragePage"), "StoragePage"),
  }),
  createRoute({
    getParentRoute,
    path: "/machines",
    component: lazyRouteComponent(() => import("@/pages/MachinesPage"), "MachinesPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/machines/$machine/runs/$runId",
    component: lazyRouteComponent(() => import("@/pages/RemoteRunPage"), "RemoteRunPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/access",
    validateSearch: ({ view }: Search): { view?: "people" | "tokens" | "log" } => ({
      view: oneOf([undefined, "people", "tokens", "log"] as const, view),
    }),
    component: lazyRouteComponent(() => import("@/pages/AccessPage"), "AccessPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/settings",
    validateSearch: ({ tab, q }: Search): SettingsView => ({
      tab: oneOf([undefined, ...(Object.keys(SETTINGS_TABS) as SettingsTab[])], tab),
      q: typeof q === "string" ? q : undefined,
    }),
    component: lazyRouteComponent(() => import("@/pages/SettingsPage"), "SettingsPage"),
  }),
] as const;

export function makeRouter() {
  return createRouter({
    routeTree: root.addChildren(routes),
    defaultPreload: "intent",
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

import {
  Bell,
  BookOpen,
  Bot,
  CodeXml,
  Coins,
  Compass,
  FolderGit2,
  Gauge,
  GitMerge,
  Handshake,
  HardDrive,
  Inbox,
  KeyRound,
  LayoutGrid,
  LifeBuoy,
  ListChecks,
  MessagesSquare,
  Navigation,
  Network,
  Server,
  Settings2,
  SquareKanban,
  SquareTerminal,
  Users,
} from "lucide-react";
import type { Area } from "@/features/base/areas/model/api";

/** The pages that are one click, or "g" and a letter, away. */
export const PLACES = [
  { to: "/", label: "Overview", icon: Gauge, letter: "o" },
  { to: "/inbox", label: "Inbox", icon: Inbox, letter: "i" },
  { to: "/tasks", label: "Tasks", icon: ListChecks, letter: "t" },
  { to: "/runs", label: "Runs", icon: SquareTerminal, letter: "r" },
  { to: "/queue", label: "Merge queue", icon: GitMerge, letter: "m" },
  { to: "/code", label: "Code", icon: CodeXml, letter: "c" },
  { to: "/crew", label: "Crew", icon: Users, letter: "e" },
  { to: "/grids", label: "Grids", icon: LayoutGrid, letter: "w" },
  { to: "/autopilot", label: "Autopilot", icon: Navigation, letter: "a" },
  { to: "/lead", label: "Lead", icon: Compass, letter: "l" },
  { to: "/subagents", label: "Subagents", icon: Bot, letter: "h" },
  { to: "/usage", label: "Usage", icon: Coins, letter: "u" },
  { to: "/docs", label: "Docs", icon: BookOpen, letter: "b" },
  { to: "/team", label: "Team board", icon: SquareKanban, letter: "k" },
  { to: "/triage", label: "Triage", icon: LifeBuoy, letter: "q" },
  { to: "/clients", label: "Clients", icon: Handshake, letter: "y" },
  { to: "/assistants", label: "Assistants", icon: MessagesSquare, letter: "j" },
  { to: "/machines", label: "Machines", icon: Network, letter: "x" },
  { to: "/hosts", label: "Hosts", icon: Server, letter: "v" },
  { to: "/projects", label: "Projects", icon: FolderGit2, letter: "p" },
  { to: "/notifications", label: "Notifications", icon: Bell, letter: "n" },
  { to: "/storage", label: "Storage", icon: HardDrive, letter: "d" },
  { to: "/settings", label: "Settings", icon: Settings2, letter: "s" },
  { to: "/access", label: "Access", icon: KeyRound, letter: "z" },
] as const;

export type Place = (typeof PLACES)[number];

const among = (...paths: Place["to"][]) => PLACES.filter(({ to }) => paths.includes(to));

/** These stay out of the sidebar until their area is turned on or used. */
export const OPTIONAL: Record<Area, Place[]> = {
  grids: among("/grids"),
  crew: among("/crew"),
  automation: among("/autopilot", "/lead", "/subagents", "/usage"),
  code: among("/code", "/docs", "/storage"),
  people: among("/team", "/triage", "/clients"),
  assistants: among("/assistants"),
  machines: among("/machines", "/hosts"),
};

export const SIDEBAR = {
  daily: [
    ...among("/", "/inbox", "/tasks", "/runs", "/queue", "/projects"),
    ...OPTIONAL.grids,
    ...OPTIONAL.crew,
  ],
  /** They fold away, which leaves the sidebar's room to the live runs. */
  groups: {
    Automation: OPTIONAL.automation,
    "Code and docs": OPTIONAL.code,
    People: [...OPTIONAL.people, ...OPTIONAL.assistants],
    Machines: OPTIONAL.machines,
  },
  foot: among("/notifications", "/settings"),
};

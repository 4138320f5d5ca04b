import {
  DockviewReact,
  type DockviewApi,
  type DockviewTheme,
  type IDockviewHeaderActionsProps,
  type IDockviewPanelHeaderProps,
  type IDockviewPanelProps,
  type SerializedDockview,
} from "dockview-react";
import "dockview-react/dist/styles/dockview.css";
import { Maximize2, Minimize2, X } from "lucide-react";
import { createContext, use, useEffect, useEffectEvent, useState } from "react";
import { remembered } from "@/shared/lib/store";
import { IconButton } from "@/shared/ui/Button";
import { Empty } from "@/shared/ui/states";
import { Lamp } from "@/shared/ui/status";
import type { Crew } from "../model/api";
import { useCrewView } from "../model/view";
import "./dock.css";
import { Name } from "./Name";
import { Pane } from "./Pane";

/** More panes than this open as tabs, until you move them. */
const SIDE_BY_SIDE = 4;
const THEME: DockviewTheme = { name: "dalang", className: "dockview-theme-dalang", gap: 10 };
const layouts = remembered(
  "crew-layouts",
  (saved) => Object(saved ?? {}) as Record<string, SerializedDockview | undefined>,
);
const TheCrew = createContext<Crew | null>(null);

function useDocked(prefix: string) {
  const crew = use(TheCrew)!;
  return { crew, specialist: crew.specialists.find((each) => each.prefix === prefix) };
}

function Panel({ api }: IDockviewPanelProps) {
  const { crew, specialist } = useDocked(api.id);
  const [isVisible, setVisible] = useState(api.isVisible);
  useEffect(() => {
    const listening = api.onDidVisibilityChange((event) => setVisible(event.isVisible));
    return () => listening.dispose();
  }, [api]);
  // A pane behind another is not connected.
  return isVisible && specialist && <Pane crew={crew} specialist={specialist} />;
}

function Tab({ api }: IDockviewPanelHeaderProps) {
  const { crew, specialist } = useDocked(api.id);
  return (
    <div className="dock-tab">
      <Name crew={crew} address={api.id} />
      {specialist?.status === "waiting" && <Lamp tone="attention" />}
      {/* A tab may hold no other control. From the keyboard, Delete closes it. */}
      <span title="Close" onPointerDown={(e) => e.preventDefault()} onClick={() => api.close()}>
        <X />
      </span>
    </div>
  );
}

function Enlarge({ api, containerApi }: IDockviewHeaderActionsProps) {
  const [isLarge, setLarge] = useState(api.isMaximized());
  useEffect(() => {
    const listening = containerApi.onDidMaximizedGroupChange(() => setLarge(api.isMaximized()));
    return () => listening.dispose();
  }, [api, containerApi]);
  return isLarge ? (
    <IconButton label="Show all panes" icon={Minimize2} onClick={() => api.exitMaximized()} />
  ) : (
    <IconButton label="Enlarge" icon={Maximize2} onClick={() => api.maximize()} />
  );
}

function Watermark() {
  return <Empty title="No terminal is open">Choose a specialist.</Empty>;
}

const COMPONENTS = { pane: Panel };

function open(dock: DockviewApi, id: string): void {
  const panel = dock.getPanel(id);
  if (panel) return panel.api.setActive();
  const [tallest] = dock.groups.toSorted((a, b) => b.api.height - a.api.height);
  const hasRoom = tallest && dock.groups.length < SIDE_BY_SIDE;
  const direction = dock.groups.length === 1 ? "right" : "below";
  const position = hasRoom ? ({ referenceGroup: tallest, direction } as const) : undefined;
  dock.addPanel({ id, title: id, component: "pane", position });
}

function restore(dock: DockviewApi, crew: Crew): void {
  const saved = layouts.get()[crew.id];
  try {
    if (saved) return dock.fromJSON(saved);
  } catch {
    dock.clear();
  }
  const live = crew.specialists.filter(({ state }) => state === "live");
  for (const { prefix } of live.slice(0, SIDE_BY_SIDE)) open(dock, prefix);
}

/** Terminals that can be dragged into splits and tabs. This browser remembers where. */
export default function Dock({ crew }: { crew: Crew }) {
  const [{ who }, { show }] = useCrewView();
  const [dock, setDock] = useState<DockviewApi>();
  const prefixes = crew.specialists.map(({ prefix }) => prefix).join(" ");
  const follow = useEffectEvent((active?: string) => {
    if (active !== who) show({ tab: "terminals", who: active }, true);
  });

  useEffect(() => {
    if (!dock) return;
    const known = prefixes.split(" ");
    if (who && known.includes(who) && dock.activePanel?.id !== who) open(dock, who);
    for (const panel of dock.panels) if (!known.includes(panel.id)) panel.api.close();
  }, [dock, who, prefixes]);
  useEffect(() => {
    if (!dock) return;
    const listening = [
      dock.onDidLayoutChange(() => layouts.set({ ...layouts.get(), [crew.id]: dock.toJSON() })),
      dock.onDidActivePanelChange(() => follow(dock.activePanel?.id)),
    ];
    return () => listening.forEach((each) => each.dispose());
  }, [dock, crew.id]);

  return (
    <TheCrew value={crew}>
      <div className="dock">
        <DockviewReact
          theme={THEME}
          components={COMPONENTS}
          defaultTabComponent={Tab}
          watermarkComponent={Watermark}
          rightHeaderActionsComponent={Enlarge}
          disableFloatingGroups
          onReady={({ api }) => {
            restore(api, crew);
            setDock(api);
          }}
        />
      </div>
    </TheCrew>
  );
}

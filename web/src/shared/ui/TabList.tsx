import { Tabs } from "radix-ui";
import type { ReactNode } from "react";

export interface TabListProps<Name extends string> {
  label: string;
  value: Name;
  tabs: Partial<Record<Name, string>>;
  /** What stands after a tab's name, such as a count. */
  mark?: (name: Name) => ReactNode;
}

/** On a phone, the later tabs lie beyond the edge. */
function bringIntoView(trigger: HTMLElement | null) {
  trigger?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

export function TabList<Name extends string>({ label, value, tabs, mark }: TabListProps<Name>) {
  return (
    <Tabs.List className="tabs" aria-label={label}>
      {(Object.keys(tabs) as Name[]).map((name) => (
        <Tabs.Trigger key={name} value={name} ref={name === value ? bringIntoView : undefined}>
          {tabs[name]}
          {mark?.(name)}
        </Tabs.Trigger>
      ))}
    </Tabs.List>
  );
}

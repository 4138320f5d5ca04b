import { Tabs } from "radix-ui";
import type { ReactNode } from "react";
import { TabList, type TabListProps } from "@/shared/ui/TabList";
import "./workspace.css";

interface WorkspaceTabsProps<Name extends string> extends TabListProps<Name> {
  onChange: (name: Name) => void;
  /** What stands beside the tabs. */
  aside?: ReactNode;
  children: ReactNode;
}

/** Tabs, and below them the open one's view, which fills the page and scrolls by itself. */
export function WorkspaceTabs<Name extends string>({
  onChange,
  aside,
  children,
  ...list
}: WorkspaceTabsProps<Name>) {
  const { value } = list;
  return (
    <Tabs.Root
      className="workspace-body"
      value={value}
      onValueChange={(to) => onChange(to as Name)}
    >
      <div className="workspace-tabs">
        <TabList {...list} />
        {aside}
      </div>
      <Tabs.Content key={value} value={value} className="workspace-view" data-view={value}>
        {children}
      </Tabs.Content>
    </Tabs.Root>
  );
}

import { readKey, readText, type Search } from "@/shared/lib/params";

export const SETTINGS_TABS = {
  general: "General",
  agents: "Agents",
  integrations: "Integrations",
  server: "Server",
};

type SettingsTab = keyof typeof SETTINGS_TABS;

interface SettingsView {
  tab?: SettingsTab;
  /** What the server's settings are searched for. */
  q?: string;
}

export function readSettingsView({ tab, q }: Search): SettingsView {
  return { tab: readKey(SETTINGS_TABS, tab), q: readText(q) };
}

export const SETTINGS_TABS = {
  general: "General",
  agents: "Agents",
  integrations: "Integrations",
  server: "Server",
};

export type SettingsTab = keyof typeof SETTINGS_TABS;

export interface SettingsView {
  tab?: SettingsTab;
  /** What the server's settings are searched for. */
  q?: string;
}

import { Tabs } from "radix-ui";
import type { ReactElement } from "react";
import { AccessLink, Account } from "@/features/base/accounts/ui/Account";
import { PhoneSignIn } from "@/features/base/accounts/ui/PhoneSignIn";
import { GitHubLogin } from "@/features/connect/github/ui/GitHubLogin";
import { OutsideAgents } from "@/features/base/mcp/ui/OutsideAgents";
import { MethodList } from "@/features/runs/methods/ui/MethodList";
import { PushSwitch } from "@/features/runs/push/ui/PushSwitch";
import { showPuppet } from "@/features/runs/runs/model/preferences";
import { AgentList } from "@/features/runs/runs/ui/AgentList";
import { ModelDefaults } from "@/features/runs/runs/ui/ModelDefaults";
import { Sandbox } from "@/features/base/sandbox/ui/Sandbox";
import { useServerStatus } from "@/features/base/settings/model/api";
import { ServerSettings } from "@/features/base/settings/ui/ServerSettings";
import { Telegram } from "@/features/connect/telegram/ui/Telegram";
import { predictiveEcho } from "@/features/runs/terminal/model/preferences";
import { Update } from "@/features/runs/updates/ui/Update";
import { Webhooks } from "@/features/connect/webhooks/ui/Webhooks";
import { readKey } from "@/shared/lib/params";
import { useStore } from "@/shared/lib/store";
import { theme } from "@/shared/lib/theme";
import { useView } from "@/shared/lib/view";
import { Checkbox } from "@/shared/ui/fields";
import { Page, Section } from "@/shared/ui/layout";
import { Segmented } from "@/shared/ui/Segmented";
import { TabList } from "@/shared/ui/TabList";
import { readSettingsView, SETTINGS_TABS } from "./settingsTabs";

export function SettingsPage(): ReactElement {
  const { data: server } = useServerStatus();
  const [{ tab = "general", q }, { change, show }] = useView(readSettingsView);
  return (
    <Page
      reading
      title="Settings"
      lede={
        <>
          Dalang {server?.version}, with its data in <code>{server?.home}</code>
        </>
      }
    >
      <Tabs.Root
        className="settings-body"
        value={tab}
        onValueChange={(to) => show({ tab: readKey(SETTINGS_TABS, to) })}
      >
        <TabList label="Settings sections" value={tab} tabs={SETTINGS_TABS} />
        <Tabs.Content value="general" className="settings-body">
          <ThisBrowser />
          <Section title="Account">
            <Account />
            <PhoneSignIn />
            <AccessLink />
          </Section>
          <Update />
        </Tabs.Content>
        <Tabs.Content value="agents" className="settings-body">
          <Section title="Agents">
            <AgentList />
            <ModelDefaults />
          </Section>
          <Sandbox />
          <Section title="Methods">
            <MethodList />
          </Section>
        </Tabs.Content>
        <Tabs.Content value="integrations" className="settings-body">
          <Section title="GitHub">
            <GitHubLogin />
          </Section>
          <Telegram />
          <OutsideAgents />
          <Webhooks />
        </Tabs.Content>
        <Tabs.Content value="server" className="settings-body">
          <ServerSettings search={q} onSearch={(q) => change({ q })} />
        </Tabs.Content>
      </Tabs.Root>
    </Page>
  );
}

function ThisBrowser() {
  return (
    <Section title="This browser">
      <div className="card padded stack">
        <div className="cluster">
          <span className="grow">Theme</span>
          <Segmented
            label="Theme"
            value={useStore(theme)}
            options={{ system: "System", light: "Light", dark: "Dark" }}
            onChange={theme.set}
          />
        </div>
        <Checkbox
          label="Predictive echo"
          hint="Terminals show what you type at once, underlined until the program confirms it."
          checked={useStore(predictiveEcho)}
          onChange={({ target }) => predictiveEcho.set(target.checked)}
        />
        <Checkbox
          label="The puppet"
          hint="A small figure in the corner acts out the state that the tab’s icon shows."
          checked={useStore(showPuppet)}
          onChange={({ target }) => showPuppet.set(target.checked)}
        />
        <PushSwitch />
      </div>
    </Section>
  );
}

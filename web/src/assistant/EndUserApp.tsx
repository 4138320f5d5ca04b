import { Briefcase, KeyRound, MessageCircle, Monitor, UserRound } from "lucide-react";
import { useEffect, useState } from "react";
import { useChannel } from "@/features/assistant/model/channel";
import type { Me } from "@/features/assistant/model/chat";
import { Chat } from "@/features/assistant/ui/Chat";
import { RemoteScreen } from "@/features/assistant/ui/RemoteScreen";
import { startIn, useWords } from "@/features/people/enduser/model/words";
import { EndUserFrame } from "@/features/people/enduser/ui/EndUserFrame";
import { Shown } from "@/features/people/enduser/ui/Problem";
import { Sections } from "@/features/people/enduser/ui/Sections";
import { Applications } from "@/features/assistant/jobseeker/ui/Applications";
import { PortalLogins } from "@/features/assistant/jobseeker/ui/PortalLogins";
import { Profile } from "@/features/assistant/jobseeker/ui/Profile";
import { Reports } from "@/features/assistant/jobseeker/ui/Reports";
import { useGet } from "@/shared/api/hooks";
import { Empty } from "@/shared/ui/states";
import { Notice } from "@/shared/ui/status";

const ICONS = {
  Chat: MessageCircle,
  Jobs: Briefcase,
  Portals: KeyRound,
  Screen: Monitor,
  Profile: UserRound,
};
type View = keyof typeof ICONS;

export function EndUserApp() {
  const t = useWords();
  return (
    <EndUserFrame title={t("Assistant")} roles={["user", "admin"]}>
      <SignedIn />
    </EndUserFrame>
  );
}

function SignedIn() {
  const t = useWords();
  return (
    <Shown query={useGet("/api/v1/me")}>
      {(me) =>
        me.provisioned ? (
          <Views me={me} />
        ) : (
          <main className="end-user-page">
            <Empty title={t("No assistant yet")}>
              {t("Ask your administrator to set one up.")}
            </Empty>
          </main>
        )
      }
    </Shown>
  );
}

function Views({ me }: { me: Me }) {
  const t = useWords();
  const online = useChannel(me.realtime_url);
  const seeking = me.services.includes("jobseeker");
  const offered = {
    Chat: true,
    Jobs: seeking,
    Portals: seeking,
    Screen: me.has_screen,
    Profile: seeking,
  };
  const views = (Object.keys(ICONS) as View[]).filter((name) => offered[name]);
  const [view, setView] = useState(views.find((name) => `#${name}` === location.hash) ?? "Chat");
  useEffect(() => startIn(me.language), [me.language]);
  useEffect(() => history.replaceState(null, "", `#${view}`), [view]);
  return (
    <>
      <Sections names={views} icons={ICONS} shown={view} translate={t} onChoose={setView} />
      {!online && <Notice tone="attention">{t("Reconnecting…")}</Notice>}
      <main>
        {/* Kept while hidden, so that a draft outlives a look at the screen. */}
        <Chat hidden={view !== "Chat"} />
        {view === "Screen" && <RemoteScreen />}
        {view !== "Chat" && view !== "Screen" && (
          <div key={view} className="end-user-page stack loose">
            {view === "Jobs" && (
              <>
                <Applications />
                <Reports />
              </>
            )}
            {view === "Portals" && (
              <PortalLogins openScreen={me.has_screen ? () => setView("Screen") : undefined} />
            )}
            {view === "Profile" && <Profile />}
          </div>
        )}
      </main>
    </>
  );
}

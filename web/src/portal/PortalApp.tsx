import { ListChecks, MessageCircle, Sparkles } from "lucide-react";
import { useSyncExternalStore } from "react";
import { EndUserFrame } from "@/features/people/enduser/ui/EndUserFrame";
import { Shown } from "@/features/people/enduser/ui/Problem";
import { Sections } from "@/features/people/enduser/ui/Sections";
import { useSignals, type Project } from "@/features/people/portal/model/client";
import { usePortalWords } from "@/features/people/portal/model/words";
import { ChatList } from "@/features/people/portal/ui/ChatList";
import { NewChat, OpenChat } from "@/features/people/portal/ui/ClientChat";
import { Progress, Updates } from "@/features/people/portal/ui/ProjectViews";
import { useGet } from "@/shared/api/hooks";
import { Empty } from "@/shared/ui/states";
import { Notice } from "@/shared/ui/status";
import "@/features/people/portal/ui/portal.css";

const ICONS = { Progress: ListChecks, Updates: Sparkles, Chats: MessageCircle };
const VIEWS = Object.keys(ICONS) as (keyof typeof ICONS)[];

function onHashChange(notify: () => void) {
  addEventListener("hashchange", notify);
  return () => removeEventListener("hashchange", notify);
}

/** The place is `#project/view/chat`, so that a reload and a phone's back button work. */
const placeOf = (...parts: string[]) => `#${parts.map(encodeURIComponent).join("/")}`;
const go = (...parts: string[]) => location.assign(placeOf(...parts));

export function PortalApp() {
  return (
    <EndUserFrame title="Portal" roles={["client"]}>
      <SignedIn />
    </EndUserFrame>
  );
}

function SignedIn() {
  const t = usePortalWords();
  const online = useSignals();
  return (
    <>
      {!online && <Notice tone="attention">{t("Reconnecting…")}</Notice>}
      <Shown query={useGet("/api/portal/projects")}>
        {([first, ...others]) =>
          first ? (
            <Views projects={[first, ...others]} />
          ) : (
            <main className="end-user-page">
              <Empty title={t("No project yet")}>{t("Ask the team to share one with you.")}</Empty>
            </main>
          )
        }
      </Shown>
    </>
  );
}

function Views({ projects }: { projects: [Project, ...Project[]] }) {
  const t = usePortalWords();
  const hash = useSyncExternalStore(onHashChange, () => location.hash);
  const [named, asked, chat] = hash.split("/");
  const project = projects.find(({ id }) => placeOf(id) === named) ?? projects[0];
  const view = VIEWS.find((name) => name === asked) ?? "Progress";
  const toList = () => go(project.id, "Chats");
  return (
    <>
      <Sections
        names={VIEWS}
        icons={ICONS}
        shown={view}
        translate={t}
        onChoose={(name) => go(project.id, name)}
      />
      <main key={`${project.id}/${view}/${chat}`}>
        {chat === "ask" || chat === "brainstorm" ? (
          <NewChat
            project={project.id}
            kind={chat}
            onBack={toList}
            onStarted={(id) => location.replace(placeOf(project.id, "Chats", id))}
          />
        ) : chat ? (
          <OpenChat id={chat} onBack={toList} />
        ) : (
          <div className="end-user-page stack" tabIndex={0}>
            {projects.length === 1 ? (
              <h2 className="prose">{project.name}</h2>
            ) : (
              <select
                className="input"
                aria-label={t("Project")}
                value={project.id}
                onChange={({ target }) => go(target.value, view)}
              >
                {projects.map(({ id, name }) => (
                  <option key={id} value={id}>
                    {name}
                  </option>
                ))}
              </select>
            )}
            {view === "Progress" && <Progress project={project} />}
            {view === "Updates" && <Updates project={project.id} />}
            {view === "Chats" && (
              <ChatList project={project} linkTo={(id) => placeOf(project.id, "Chats", id)} />
            )}
          </div>
        )}
      </main>
    </>
  );
}

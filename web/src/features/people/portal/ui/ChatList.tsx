import { CircleHelp, Lightbulb } from "lucide-react";
import { Shown } from "@/features/people/enduser/ui/Problem";
import type { Schemas } from "@/shared/api/client";
import { Badge } from "@/shared/ui/status";
import { useChats, type Project } from "../model/client";
import { useDate, usePortalWords } from "../model/words";
import { ShowMore } from "./ShowMore";

export const KINDS = {
  brainstorm: {
    noun: "Brainstorm",
    verb: "Brainstorm an idea",
    about: "Think it through, then send it to the team.",
    Icon: Lightbulb,
  },
  ask: {
    noun: "Question",
    verb: "Ask a question",
    about: "Get a direct answer about the project.",
    Icon: CircleHelp,
  },
} as const;

const DRAFT_LOOKS = {
  new: { label: "With the team", tone: "working" },
  accepted: { label: "Accepted", tone: "complete" },
  declined: { label: "Declined", tone: "quiet" },
} as const;

export function DraftBadge({ state }: { state: Schemas["DraftState"] }) {
  const t = usePortalWords();
  return <Badge tone={DRAFT_LOOKS[state].tone} label={t(DRAFT_LOOKS[state].label)} />;
}

/** `linkTo` takes a chat's id, or a kind for a new one. */
export function ChatList({
  project,
  linkTo,
}: {
  project: Project;
  linkTo: (id: string) => string;
}) {
  const [t, date] = [usePortalWords(), useDate()];
  const chats = useChats(project.id);
  return (
    <div className="stack">
      <ul className="portal-starts">
        {project.quotas.map(({ kind, used, limit, renews_on }) => {
          const { verb, about, Icon } = KINDS[kind];
          const none = limit ? t("None left until {}", date(renews_on)) : null;
          return (
            <li key={kind} className="card row">
              <Icon />
              <div className="grow">
                <a className="row-link" href={used < limit ? linkTo(kind) : undefined}>
                  {t(verb)}
                </a>
                <p className="lede">{t(about)}</p>
                <p className="meta">
                  {used < limit
                    ? t("{} of {} left this month", limit - used, limit)
                    : (none ?? t("Not offered for this project"))}
                </p>
              </div>
            </li>
          );
        })}
      </ul>
      <Shown query={chats}>
        {(items) =>
          items.length > 0 && (
            <ul className="card rows">
              {items.map(({ id, title, kind, draft_state, updated_at }) => (
                <li key={id} className="row">
                  <div className="grow">
                    <a className="row-link" href={linkTo(id)}>
                      {title}
                    </a>
                    <p className="meta">
                      <span>{t(KINDS[kind].noun)}</span>
                      <span>{date(updated_at)}</span>
                    </p>
                  </div>
                  {draft_state && <DraftBadge state={draft_state} />}
                </li>
              ))}
            </ul>
          )
        }
      </Shown>
      <ShowMore list={chats} />
    </div>
  );
}

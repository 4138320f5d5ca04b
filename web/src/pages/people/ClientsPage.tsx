import { Link, useSearch } from "@tanstack/react-router";
import { ArrowLeft, Plus } from "lucide-react";
import { useState, type ReactElement } from "react";
import {
  usePortalChat,
  usePortalChats,
  usePortalProjects,
  usePortalStatus,
} from "@/features/people/portal/model/admin";
import { ChatMeta, ChatReview, ChatRows } from "@/features/people/portal/ui/ChatReview";
import { GrantDialog } from "@/features/people/portal/ui/GrantDialog";
import { SharedProject } from "@/features/people/portal/ui/SharedProject";
import { usePage } from "@/shared/lib/view";
import { Button } from "@/shared/ui/Button";
import { Page, Section } from "@/shared/ui/layout";
import { Pager } from "@/shared/ui/Pager";
import { Empty, Loaded } from "@/shared/ui/states";
import { Notice } from "@/shared/ui/status";
import "@/features/people/portal/ui/portal.css";

export function ClientsPage(): ReactElement {
  const { chat } = useSearch({ from: "/clients" });
  return chat ? <OneChat key={chat} id={chat} /> : <Overview />;
}

function OneChat({ id }: { id: string }) {
  const query = usePortalChat(id);
  return (
    <Page
      reading
      title={query.data?.title ?? "Chat"}
      lede={query.data && <ChatMeta chat={query.data} />}
      actions={
        <Link to="/clients" className="button">
          <ArrowLeft />
          Clients
        </Link>
      }
    >
      <Loaded query={query}>{(chat) => <ChatReview chat={chat} />}</Loaded>
    </Page>
  );
}

function Overview() {
  const pager = usePage();
  const status = usePortalStatus().data;
  const projects = usePortalProjects();
  const [drafts, chats] = [usePortalChats(1, "new").data, usePortalChats(pager.page).data];
  const [granting, setGranting] = useState(false);
  const shared = projects.data?.filter(({ clients }) => clients.length > 0) ?? [];
  return (
    <Page
      reading
      title="Clients"
      lede={
        status && (
          <>
            They follow their projects at{" "}
            <a className="link prose" href={status.url} target="_blank" rel="noreferrer">
              {status.url}
            </a>
          </>
        )
      }
      actions={
        <Button
          variant="primary"
          icon={Plus}
          disabled={!projects.data?.length}
          onClick={() => setGranting(true)}
        >
          Share a project
        </Button>
      }
    >
      {shared.length > 0 && status?.problem && (
        <Notice tone="failed">{`Clients cannot chat. ${status.problem}`}</Notice>
      )}
      {shared.length > 0 && status && !status.problem && !status.sandboxed && (
        <Notice tone="attention">
          No sandbox works here, so only Claude Code's own limits keep a chat to its folder.
        </Notice>
      )}
      {drafts && drafts.total > 0 && (
        <Section title="Drafts that wait for you" count={drafts.total}>
          <ChatRows chats={drafts.items} />
        </Section>
      )}
      <Loaded query={projects}>
        {() =>
          shared.length > 0 ? (
            <Section title="Shared projects">
              {shared.map((project) => (
                <SharedProject key={project.project_id} project={project} />
              ))}
            </Section>
          ) : (
            <Empty title="No project is shared">
              A client sees a project's progress and changelog, asks about it, and sends you ideas
              as draft PRDs. They see no code.
            </Empty>
          )
        }
      </Loaded>
      {chats && chats.total > 0 && (
        <Section title="All chats" count={chats.total}>
          <ChatRows chats={chats.items} />
          <Pager {...pager} total={chats.total} />
        </Section>
      )}
      {granting && <GrantDialog onClose={() => setGranting(false)} />}
    </Page>
  );
}

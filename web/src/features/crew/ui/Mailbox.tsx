import { Link } from "@tanstack/react-router";
import { ArrowLeft, ArrowRight } from "lucide-react";
import { useEffect } from "react";
import { Markdown } from "@/features/base/markdown/ui/Preview";
import { plural } from "@/shared/lib/text";
import { Ago } from "@/shared/ui/Ago";
import { Button } from "@/shared/ui/Button";
import { FilterSelect } from "@/shared/ui/filters";
import { Pager } from "@/shared/ui/Pager";
import { Empty, Loaded } from "@/shared/ui/states";
import { Badge, Notice } from "@/shared/ui/status";
import { WhenNear } from "@/shared/ui/WhenNear";
import { PERSON, useMarkRead, useThread, useThreads, type Crew, type Mail } from "../model/api";
import { useCrewView } from "../model/view";
import { isNew, MODES, receiptOf } from "../model/words";
import { Reply } from "./Compose";
import { Name, SpecialistOptions } from "./Name";

export function Mailbox({ crew }: { crew: Crew }) {
  const [view, { show }] = useCrewView();
  const { who, page, thread } = view;
  const threads = useThreads(crew.id, who, page);
  return (
    <div className="mailbox" data-open={thread ? "" : undefined}>
      <div className="stack threads">
        <FilterSelect
          label="Whose mail"
          any="All mail"
          known={[PERSON, ...crew.specialists.map(({ prefix }) => prefix)]}
          value={who}
          onChange={(who) => show({ who }, true)}
        >
          <option value={PERSON}>Yours</option>
          <SpecialistOptions of={crew.specialists} />
        </FilterSelect>
        <Loaded query={threads}>
          {({ items, total }) => (
            <>
              {total === 0 && <Empty title="No mail yet" />}
              <ul className="card rows" aria-label="Threads" hidden={items.length === 0}>
                {items.map(({ id, subject, count, unread, last }) => (
                  <li key={id} className="row" data-chosen={id === thread || undefined}>
                    <div className="grow">
                      <Link
                        to="/crew"
                        search={{ ...view, thread: id }}
                        className="row-link clamped"
                      >
                        {subject}
                      </Link>
                      <p className="meta">
                        <Route crew={crew} mail={last} />
                        {count > 1 && <span>{plural(count, "mail")}</span>}
                        <Ago time={last.created_at} />
                      </p>
                    </div>
                    {unread ? (
                      <Badge label="New" tone="attention" />
                    ) : (
                      <Badge {...receiptOf(last)} />
                    )}
                  </li>
                ))}
              </ul>
              <Pager page={page} total={total} onChange={(page) => show({ who, page })} />
            </>
          )}
        </Loaded>
      </div>
      <div className="stack thread">
        {thread ? (
          <>
            <Button className="back" icon={ArrowLeft} onClick={() => show({ who, page })}>
              All threads
            </Button>
            <Thread key={thread} crew={crew} id={thread} />
          </>
        ) : (
          <Empty title="Choose a thread">
            Each mail is also a file in <code>{crew.channel}</code>
          </Empty>
        )}
      </div>
    </div>
  );
}

function Route({ crew, mail }: { crew: Crew; mail: Mail }) {
  return (
    <span className="route">
      <Name crew={crew} address={mail.sender} />
      <ArrowRight role="img" aria-label="to" aria-hidden={false} />
      <Name crew={crew} address={mail.recipient} />
    </span>
  );
}

function Thread({ crew, id }: { crew: Crew; id: string }) {
  const query = useThread(crew.id, id);
  const { mutate: markRead } = useMarkRead(crew.id);
  const unread = query.data?.items.findLast(isNew)?.id;
  useEffect(() => {
    if (unread) markRead(unread);
  }, [unread, markRead]);
  return (
    <Loaded query={query}>
      {({ items, total }) => (
        <>
          <h2>{items[0]!.subject}</h2>
          {items.map((mail) => (
            <Letter key={mail.id} crew={crew} mail={mail} topic={items[0]!.subject} />
          ))}
          {total > items.length && (
            <Notice tone="quiet">{`The ${total - items.length} after these are in the channel.`}</Notice>
          )}
          <Reply crew={crew} thread={items} />
        </>
      )}
    </Loaded>
  );
}

function Letter({ crew, mail, topic }: { crew: Crew; mail: Mail; topic: string }) {
  const { subject, body, mode, received_at } = mail;
  return (
    <article className="card padded stack tight letter" data-mode={mode} aria-label={subject}>
      <header className="cluster">
        <p className="meta grow">
          <Route crew={crew} mail={mail} />
          <span className="mode" title={MODES[mode]}>
            {mode}
          </span>
          <Ago time={mail.created_at} />
        </p>
        <span title={received_at ? new Date(received_at).toLocaleString() : MODES[mode]}>
          <Badge {...receiptOf(mail)} />
        </span>
      </header>
      {subject.replace(/^Re: /i, "") !== topic && <h3 className="prose">{subject}</h3>}
      {body && <WhenNear height={48}>{() => <Markdown text={body} />}</WhenNear>}
    </article>
  );
}

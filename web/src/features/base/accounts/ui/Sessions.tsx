import type { Schemas } from "@/shared/api/client";
import { useAction } from "@/shared/api/hooks";
import { usePage } from "@/shared/lib/view";
import { Ago } from "@/shared/ui/Ago";
import { Button } from "@/shared/ui/Button";
import { Section } from "@/shared/ui/layout";
import { Pager, paging } from "@/shared/ui/Pager";
import { Loaded } from "@/shared/ui/states";
import { Badge } from "@/shared/ui/status";
import { useSessions } from "../model/access";

export function Sessions() {
  const pager = usePage();
  return (
    <Section title="Signed-in browsers">
      <Loaded query={useSessions(paging(pager.page))}>
        {({ items, total }) => (
          <>
            <ul className="card rows">
              {items.map((session) => (
                <Row key={session.id} session={session} />
              ))}
            </ul>
            <Pager {...pager} total={total} />
          </>
        )}
      </Loaded>
    </Section>
  );
}

function Row({ session }: { session: Schemas["SessionOut"] }) {
  const end = useAction("delete", "/api/sessions/{session_id}", {
    path: { session_id: session.id },
  });
  const system = /\(([^)]*)\)/.exec(session.browser)?.[1] ?? session.browser;
  return (
    <li className="row">
      <div className="grow">
        <p className="prose">{session.email ?? "The owner"}</p>
        <p className="meta">
          {system && <span title={session.browser}>{system}</span>}
          {session.address && <span>{session.address}</span>}
          <span>
            used <Ago time={session.last_used_at ?? session.created_at} />
          </span>
        </p>
      </div>
      {session.current ? (
        <Badge label="This browser" tone="quiet" />
      ) : (
        <Button busy={end.isPending} onClick={() => end.mutate()}>
          Sign out
        </Button>
      )}
    </li>
  );
}

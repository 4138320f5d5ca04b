import type { UseQueryResult } from "@tanstack/react-query";
import { RouterProvider } from "@tanstack/react-router";
import { useEffect, useState } from "react";
import { useSession } from "@/features/base/accounts/model/api";
import { SignIn } from "@/features/base/accounts/ui/SignIn";
import { useServerStatus } from "@/features/base/settings/model/api";
import { useEventStream } from "@/shared/api/events";
import { Page } from "@/shared/ui/layout";
import { Failed, useLastingOutage } from "@/shared/ui/states";
import { makeRouter } from "./router";

export function App({ linkError }: { linkError: Error | null }) {
  const query = useSession();
  const session = query.data;
  if (!session) return <Unreachable query={query} />;
  if (!session.signed_in) return <SignIn hasAdmin={session.has_admin} linkError={linkError} />;
  if (!session.is_admin)
    return <EndUser page={session.role === "client" ? "/portal" : "/assistant"} />;
  return <SignedIn />;
}

/** The control room is for admins. */
function EndUser({ page }: { page: string }) {
  useEffect(() => location.replace(page), [page]);
  return null;
}

/** The event log's position is read before any data, so no change can fall between the two. */
function SignedIn() {
  const status = useServerStatus();
  if (!status.data) return <Unreachable query={status} />;
  return <ControlRoom lastEventId={status.data.last_event_id} />;
}

function ControlRoom({ lastEventId }: { lastEventId: number }) {
  const [router] = useState(makeRouter);
  const [firstCursor] = useState(lastEventId);
  useEventStream(firstCursor);
  return <RouterProvider router={router} />;
}

function Unreachable({ query }: { query: UseQueryResult }) {
  const error = useLastingOutage(query) ?? query.error;
  if (!error) return null;
  return (
    <main>
      <Page reading title="Dalang cannot open">
        <Failed error={error} retry={query.refetch} />
      </Page>
    </main>
  );
}

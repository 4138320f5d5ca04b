import { RouterProvider } from "@tanstack/react-router";
import { useEffect, useState } from "react";
import { useSession } from "@/features/accounts/model/api";
import { SignIn } from "@/features/accounts/ui/SignIn";
import { useServerStatus } from "@/features/settings/model/api";
import { useEventStream } from "@/shared/api/events";
import { Page } from "@/shared/ui/layout";
import { Failed } from "@/shared/ui/states";
import { makeRouter } from "./router";

export function App({ linkError }: { linkError: Error | null }) {
  const { data: session, error, refetch } = useSession();
  if (!session) return <Unreachable error={error} retry={refetch} />;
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
  const { data: status, error, refetch } = useServerStatus();
  if (!status) return <Unreachable error={error} retry={refetch} />;
  return <ControlRoom lastEventId={status.last_event_id} />;
}

function ControlRoom({ lastEventId }: { lastEventId: number }) {
  const [router] = useState(makeRouter);
  const [firstCursor] = useState(lastEventId);
  useEventStream(firstCursor);
  return <RouterProvider router={router} />;
}

function Unreachable({ error, retry }: { error: Error | null; retry: () => unknown }) {
  if (!error) return null;
  return (
    <main>
      <Page reading title="Dalang cannot open">
        <Failed error={error} retry={retry} />
      </Page>
    </main>
  );
}

import type { ReactElement } from "react";
import { readAccessView, VIEWS } from "@/features/base/accounts/model/view";
import { AuditLog } from "@/features/base/accounts/ui/AuditLog";
import { Sessions } from "@/features/base/accounts/ui/Sessions";
import { Tokens } from "@/features/base/accounts/ui/Tokens";
import { Users } from "@/features/base/accounts/ui/Users";
import { useView } from "@/shared/lib/view";
import { Page } from "@/shared/ui/layout";
import { Segmented } from "@/shared/ui/Segmented";

export function AccessPage(): ReactElement {
  const [{ view = "people" }, { change }] = useView(readAccessView);
  return (
    <Page
      reading
      title="Access"
      lede="Who may use Dalang, and what they did."
      actions={
        <Segmented
          label="View"
          value={view}
          options={VIEWS}
          onChange={(view) => change({ view })}
        />
      }
    >
      {view === "people" && (
        <>
          <Users />
          <Sessions />
        </>
      )}
      {view === "tokens" && <Tokens />}
      {view === "log" && <AuditLog />}
    </Page>
  );
}

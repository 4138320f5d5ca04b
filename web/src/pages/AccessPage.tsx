import { useNavigate, useSearch } from "@tanstack/react-router";
import type { ReactElement } from "react";
import { AuditLog } from "@/features/accounts/ui/AuditLog";
import { Sessions } from "@/features/accounts/ui/Sessions";
import { Tokens } from "@/features/accounts/ui/Tokens";
import { Users } from "@/features/accounts/ui/Users";
import { Page } from "@/shared/ui/layout";
import { Segmented } from "@/shared/ui/Segmented";

export function AccessPage(): ReactElement {
  const { view = "people" } = useSearch({ from: "/access" });
  const navigate = useNavigate();
  return (
    <Page
      reading
      title="Access"
      lede="Who may use Dalang, and what they did."
      actions={
        <Segmented
          label="View"
          value={view}
          options={{ people: "People", tokens: "Tokens", log: "Audit log" }}
          onChange={(chosen) => void navigate({ to: "/access", search: { view: chosen } })}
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

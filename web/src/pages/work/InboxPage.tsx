import type { ReactElement } from "react";
import { useInbox } from "@/features/work/inbox/model/useInbox";
import { InboxCard } from "@/features/work/inbox/ui/InboxCard";
import { Answered } from "@/features/runs/questions/ui/Answered";
import { Unreachable } from "@/features/fleet/relay/ui/Unreachable";
import { Page } from "@/shared/ui/layout";
import { Empty, Loaded } from "@/shared/ui/states";

export function InboxPage(): ReactElement {
  return (
    <Page reading title="Inbox" lede="What waits for you in every project, oldest first.">
      <Unreachable />
      <Loaded query={useInbox()}>
        {(entries) =>
          entries.length === 0 ? (
            <Empty title="Nothing needs you">
              Questions, permissions, approvals, idle agents, failures and refused landings show
              here.
            </Empty>
          ) : (
            <div className="stack">
              {entries.map((entry) => (
                <InboxCard key={entry.key} entry={entry} />
              ))}
            </div>
          )
        }
      </Loaded>
      <Answered />
    </Page>
  );
}

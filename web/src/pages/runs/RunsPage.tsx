import { SquareTerminal } from "lucide-react";
import type { ReactElement } from "react";
import { useLaunches, useLiveRuns } from "@/features/runs/runs/model/api";
import { LaunchList } from "@/features/runs/runs/ui/LaunchList";
import { RunRow } from "@/features/runs/runs/ui/RunRow";
import { usePage } from "@/shared/lib/view";
import { Button } from "@/shared/ui/Button";
import { Page, Section } from "@/shared/ui/layout";
import { Pager, paging } from "@/shared/ui/Pager";
import { Loaded } from "@/shared/ui/states";
import { openDialog } from "../dialogs";

export function RunsPage(): ReactElement {
  const pager = usePage();
  const live = useLiveRuns();
  const history = useLaunches(paging(pager.page));
  return (
    <Page
      title="Runs"
      actions={
        <Button icon={SquareTerminal} onClick={() => openDialog.set("terminal")}>
          New terminal
        </Button>
      }
    >
      <Section title="Live" count={live.data?.length}>
        <Loaded query={live}>
          {(runs) =>
            runs.length === 0 ? (
              <p className="nothing">Nothing is running.</p>
            ) : (
              <ul className="card rows">
                {runs.map((run) => (
                  <RunRow key={run.id} run={run} />
                ))}
              </ul>
            )
          }
        </Loaded>
      </Section>
      <Section title="History" count={history.data?.total}>
        <Loaded query={history}>
          {({ items, total }) => (
            <>
              {total === 0 && <p className="nothing">Each launch shows here, with its output.</p>}
              {items.length > 0 && <LaunchList launches={items} />}
              <Pager {...pager} total={total} />
            </>
          )}
        </Loaded>
      </Section>
    </Page>
  );
}

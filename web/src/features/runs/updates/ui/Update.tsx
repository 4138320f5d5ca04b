import { useEffect } from "react";
import type { Schemas } from "@/shared/api/client";
import { useAction } from "@/shared/api/hooks";
import { plural } from "@/shared/lib/text";
import { dayAndTime } from "@/shared/lib/time";
import { Button } from "@/shared/ui/Button";
import { CodeBlock, Section } from "@/shared/ui/layout";
import { Loaded } from "@/shared/ui/states";
import { Notice } from "@/shared/ui/status";
import { Ticks } from "@/shared/ui/Ticks";
import { useConfirm } from "@/shared/ui/useConfirm";
import { useCheckForUpdate, useUpdateStatus } from "../model/api";

type Status = Schemas["UpdateStatus"];

export function Update() {
  return (
    <Section title="Version">
      <Loaded query={useUpdateStatus()}>{(status) => <Version status={status} />}</Loaded>
    </Section>
  );
}

function inWords({ problem, available, latest, supervised }: Status): string {
  if (problem) return problem;
  if (!available) return "It is the latest.";
  const byHand = supervised ? "" : " Run `dalang stop`, then `dalang update`.";
  return `It can be updated to ${latest}.${byHand}`;
}

function Version({ status }: { status: Status }) {
  const check = useCheckForUpdate();
  const start = useAction("post", "/api/update");
  const [confirmation, confirm] = useConfirm();
  const { last } = status;
  const isBack = start.isSuccess && last?.time !== start.data.last?.time;
  const isInstalling = start.isPending || (start.isSuccess && !isBack);

  // This page's own scripts are the old version's.
  useEffect(() => {
    if (isBack && last?.ok) location.reload();
  }, [isBack, last]);

  const ask = ({ latest, live_runs }: Status) =>
    confirm({
      title: `Update to ${latest}?`,
      impact: `The server is away while it installs, and this page reconnects. ${plural(live_runs, "live run")} will go on meanwhile. If the install fails, the present version comes back.`,
      verb: "Update",
      act: () => start.mutate({ confirm: true }),
    });

  return (
    <div className="card padded stack">
      <div className="cluster">
        <div className="grow">
          <p className="prose">
            Dalang {status.current}. <Ticks text={inWords(status)} />
          </p>
          {status.source && <p className="meta">From {status.source}</p>}
        </div>
        {status.available && status.supervised && !status.problem ? (
          <Button
            variant="primary"
            busy={isInstalling || check.isPending}
            onClick={() => check.mutate(undefined, { onSuccess: ask })}
          >
            Update
          </Button>
        ) : (
          <Button busy={check.isPending} onClick={() => check.mutate()}>
            Check again
          </Button>
        )}
      </div>
      {isInstalling && <Notice tone="working">Installing. Runs continue meanwhile.</Notice>}
      {!isInstalling && last?.reason && status.available && (
        <>
          <Notice tone="failed">{`The update of ${dayAndTime(last.time)} failed, so Dalang stays at ${last.old_version}.`}</Notice>
          <CodeBlock>{last.reason}</CodeBlock>
        </>
      )}
      {confirmation}
    </div>
  );
}

import { Pause, Play } from "lucide-react";
import { useChangeSetting, useSettings } from "@/features/base/settings/model/api";
import { Button } from "@/shared/ui/Button";
import { ErrorNotice, Notice } from "@/shared/ui/status";

const KEY = "automation.paused";
const usePaused = () => useSettings().data?.find(({ key }) => key === KEY)?.value === true;

export function PauseButton() {
  const change = useChangeSetting(KEY);
  if (usePaused()) return null;
  return (
    <>
      <Button icon={Pause} busy={change.isPending} onClick={() => change.mutate(true)}>
        Pause all automation
      </Button>
      <ErrorNotice error={change.error} />
    </>
  );
}

export function PausedNotice() {
  const change = useChangeSetting(KEY);
  if (!usePaused()) return null;
  const resume = (
    <Button icon={Play} busy={change.isPending} onClick={() => change.mutate(false)}>
      Resume
    </Button>
  );
  return (
    <Notice tone="attention" action={resume}>
      {change.error?.message ??
        "Automation is paused: autopilot, cron, the lead, auto-merge and repairs. Live runs continue."}
    </Notice>
  );
}

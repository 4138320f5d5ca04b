import { Checkbox } from "@/shared/ui/fields";
import { ErrorNotice, Notice } from "@/shared/ui/status";
import { canPush, usePush, useSwitchPush } from "../model/api";

export function PushSwitch() {
  const { data: push, error } = usePush();
  const change = useSwitchPush();
  return (
    <>
      <Checkbox
        label="Push notifications"
        hint={
          canPush
            ? "Questions and failures reach this device even while Dalang is closed."
            : "These need an https address. On an iPhone, add Dalang to the Home Screen first."
        }
        checked={change.isPending ? change.variables.on : !!push?.subscribed}
        disabled={!push || change.isPending}
        onChange={({ target }) =>
          push && change.mutate({ on: target.checked, key: push.public_key })
        }
      />
      {push?.problem && <Notice tone="failed">{push.problem}</Notice>}
      <ErrorNotice error={change.error ?? error} />
    </>
  );
}

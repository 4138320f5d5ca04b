import type { ReactElement } from "react";
import { useHub } from "@/features/fleet/machines/model/api";
import { NoHub } from "@/features/fleet/machines/ui/NoHub";
import { HubLink } from "@/features/fleet/machines/ui/HubLink";
import { MachineList } from "@/features/fleet/machines/ui/MachineList";
import { SharedWork } from "@/features/fleet/machines/ui/SharedWork";
import { Grants } from "@/features/fleet/relay/ui/Grants";
import { Presence } from "@/features/fleet/relay/ui/Presence";
import { Page } from "@/shared/ui/layout";
import { Loaded } from "@/shared/ui/states";

export function MachinesPage(): ReactElement {
  return (
    <Page reading title="Machines">
      <Loaded query={useHub()}>
        {({ membership }) =>
          membership ? (
            <>
              <HubLink member={membership} />
              <MachineList member={membership} />
              <Presence />
              <Grants />
              <SharedWork member={membership} />
            </>
          ) : (
            <NoHub />
          )
        }
      </Loaded>
    </Page>
  );
}

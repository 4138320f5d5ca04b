import { useIsLoaded } from "@/features/base/areas/model/api";
import type { Schemas } from "@/shared/api/client";
import { useGet } from "@/shared/api/hooks";

export type Membership = Schemas["MembershipOut"];
export type Machine = Schemas["MachineOut"];

const meta = { follows: ["machine", "user", "token"] };

export const useHub = () => useGet("/api/hub", { meta });

/** Empty while this machine is alone. */
export const useMachines = () => useGet("/api/machines", { enabled: useIsLoaded("fleet"), meta });

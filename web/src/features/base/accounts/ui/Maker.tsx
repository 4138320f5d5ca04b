import type { Schemas } from "@/shared/api/client";
import { Notice } from "@/shared/ui/status";

type Made = Pick<Schemas["TokenOut"], "made_by" | "stopped">;

/** For a credential's line of facts. */
export function MadeBy({ made, verb = "made" }: { made: Made; verb?: string }) {
  const name = made.made_by === "owner" ? "the owner" : made.made_by;
  return <span>{name ? `${verb} by ${name}` : "maker unknown"}</span>;
}

export function Stopped({ made, remedy }: { made: Made; remedy: string }) {
  return made.stopped && <Notice tone="attention">{`${made.stopped} ${remedy}`}</Notice>;
}

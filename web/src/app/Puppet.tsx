import { showPuppet } from "@/features/runs/runs/model/preferences";
import { useStore } from "@/shared/lib/store";
import type { Tone } from "@/shared/ui/status";
import "./puppet.css";

/** Degrees by which the head and the two arms turn. It holds a pose, so at rest it costs nothing. */
const POSES: Record<Tone, { says: string; head: number; back: number; front: number }> = {
  quiet: { says: "All is quiet", head: 0, back: 0, front: 0 },
  working: { says: "Agents are at work", head: 8, back: -45, front: -55 },
  attention: { says: "Something needs you", head: -8, back: 10, front: -135 },
  complete: { says: "Work is complete", head: -12, back: 125, front: -125 },
  failed: { says: "Something failed", head: 42, back: -14, front: 14 },
};

/** A shadow puppet in the corner, in the state of the tab's icon. */
export function Puppet({ tone }: { tone: Tone }) {
  const { says, head, back, front } = POSES[tone];
  if (!useStore(showPuppet)) return null;
  const turned = (degrees: number, pivot: string) => ({
    rotate: `${degrees}deg`,
    transformOrigin: pivot,
  });
  return (
    <svg className="puppet" data-tone={tone} viewBox="0 0 64 64" role="img" aria-label={says}>
      <circle cx="32" cy="32" r="31" />
      <path d="M24 25h16l-6 12 8 14H22l8-14zM31 50h2v13h-2z" />
      <path
        style={turned(head, "32px 24px")}
        d="M31 25v-4c-4-1-5-4-4-7-4 0-6-4-3-7 0 3 2 4 5 3l3-5 3 6 1 3 6 5-6 0-2 2v4z"
      />
      <path className="arm" style={turned(back, "25px 26px")} d="m25 26-5 10 2 9" />
      <path className="arm" style={turned(front, "39px 26px")} d="m39 26 5 10-1 9" />
    </svg>
  );
}

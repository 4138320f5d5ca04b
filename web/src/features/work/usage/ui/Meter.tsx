import type { Tone } from "@/shared/ui/status";
import "./usage.css";

/** A picture of a figure that stands beside it in words. */
export function Meter({ share, tone }: { share: number; tone?: Tone }) {
  return (
    <span className="meter" data-tone={tone} aria-hidden>
      <i style={{ width: `${100 * Math.min(share, 1)}%` }} />
    </span>
  );
}

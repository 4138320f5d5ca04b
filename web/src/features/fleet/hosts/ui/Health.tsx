import { dayAndTime, HOUR } from "@/shared/lib/time";
import { useView } from "@/shared/lib/view";
import { Section } from "@/shared/ui/layout";
import { Segmented } from "@/shared/ui/Segmented";
import { Loaded } from "@/shared/ui/states";
import { useHealth, type Host, type Sample } from "../model/api";
import { HOURS, readHealthView, SPANS } from "../model/view";
import { FIGURES } from "../model/words";
import "./hosts.css";

type Figure = keyof typeof FIGURES;

export function Health({ host }: { host: Host }) {
  const [{ period = "day" }, { change }] = useView(readHealthView);
  const spans = (
    <Segmented
      label="Time span"
      value={period}
      options={SPANS}
      onChange={(period) => change({ period })}
    />
  );
  return (
    <Section title="Health" aside={spans}>
      <Loaded query={useHealth(host.id, HOURS[period])}>
        {(samples) =>
          samples.length === 0 ? (
            <p className="nothing">No check was made in this time.</p>
          ) : (
            <div className="host-charts">
              {(Object.keys(FIGURES) as Figure[]).map((figure) => (
                <Chart key={figure} figure={figure} samples={samples} now={host.health?.[figure]} />
              ))}
            </div>
          )
        }
      </Loaded>
    </Section>
  );
}

function Chart(props: { figure: Figure; samples: Sample[]; now: number | null | undefined }) {
  const { label, unit } = FIGURES[props.figure];
  const words = (value?: number | null) => (value == null ? "–" : `${Math.round(value)}${unit}`);
  const values = props.samples.map((sample) => sample[props.figure]);
  const times = props.samples.map(({ time }) => Date.parse(time));
  const known = values.filter((value) => value !== null);
  const peak = known.length > 0 ? Math.max(...known) : null;
  const top = Math.max(unit === "%" ? 100 : 1, peak ?? 0);
  const end = Math.max(...times);
  const start = Math.min(...times, end - HOUR);
  const points = times.map((time, index) => {
    const value = values[index] ?? null;
    const x = ((100 * (time - start)) / (end - start)).toFixed(2);
    return { x, y: value === null ? null : (100 - (100 * value) / top).toFixed(2) };
  });
  // A failed check breaks the line, and stands in it as a red bar.
  const line = points.map(({ x, y }, index) =>
    y === null ? "" : `${points[index - 1]?.y == null ? "M" : "L"}${x} ${y}h0`,
  );
  const missed = points.filter(({ y }) => y === null).map(({ x }) => `M${x} 0V100`);
  const last = points.at(-1);
  const summary = `${label}: at most ${words(peak)}. Failed checks: ${missed.length}.`;
  return (
    <figure className="host-chart card padded">
      <figcaption>
        {label} <strong>{words(props.now)}</strong>
      </figcaption>
      <svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label={summary}>
        <path className="missed" d={missed.join("")} />
        <path d={line.join("")} />
        {last?.y && <path className="latest" d={`M${last.x} ${last.y}h0`} />}
      </svg>
      <footer className="faint">
        <span>from {dayAndTime(new Date(start).toISOString())}</span>
        {missed.length > 0 && <span>red: no answer</span>}
        <span>peak {words(peak)}</span>
      </footer>
    </figure>
  );
}

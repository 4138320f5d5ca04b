import type { UsageGroup } from "../model/api";
import { compact, dollars, estimate, isUsed, tokenCount } from "../model/words";
import "./usage.css";

const dayName = (day?: UsageGroup) =>
  day && new Date(`${day.label}T12:00`).toLocaleDateString([], { month: "short", day: "numeric" });

export function DayChart({ days, unit }: { days: UsageGroup[]; unit: "usd" | "tokens" }) {
  const most = Math.max(...days.map((day) => day[unit] ?? 0));
  return (
    <figure className="day-chart">
      <span className="faint">{unit === "usd" ? dollars(most) : compact(most)}</span>
      <ol aria-label="Use by day">
        {days.map((day) => {
          const words = `${dayName(day)}: ${estimate(day)}, ${tokenCount(day)}`;
          return (
            <li key={day.label} title={words} data-unpriced={day.unpriced_tokens > 0}>
              <span className="visually-hidden">{words}</span>
              {isUsed(day) && (
                <i style={{ height: `${(100 * (day[unit] ?? 0)) / (most || 1)}%` }} />
              )}
            </li>
          );
        })}
      </ol>
      <figcaption className="faint">
        <span>{dayName(days[0])}</span>
        <span>Today</span>
      </figcaption>
    </figure>
  );
}

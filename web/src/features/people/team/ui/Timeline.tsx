import { ChevronRight } from "lucide-react";
import { useState, type CSSProperties } from "react";
import { ProjectName } from "@/features/base/projects/ui/ProjectName";
import type { Schemas } from "@/shared/api/client";
import { plural } from "@/shared/lib/text";
import { dayOf, useNow } from "@/shared/lib/time";
import { SelectField, TextField } from "@/shared/ui/fields";
import { Section } from "@/shared/ui/layout";
import { Empty, Loaded } from "@/shared/ui/states";
import { Badge, Notice } from "@/shared/ui/status";
import { useTimeline, type Card, type Timeline as Data } from "../model/api";
import { datesOf, dayFormat, daysBetween, fullDay } from "../model/days";
import { COLUMNS } from "../model/moves";
import type { BoardView } from "../model/view";
import { CardFacts, REVERSED } from "./CardFacts";

type Bar = Schemas["TimelineBar"];
type Place = (span: { first: string; last: string }) => CSSProperties | undefined;
type Open = (id: string) => void;

const monthAndYear = dayFormat({ month: "short", year: "numeric" });
const dayOfMonth = dayFormat({ day: "numeric" });
/** Each tick's least width, its label, and the label above the first tick of each that differs. */
const SCALES = {
  day: { width: 26, label: dayOfMonth, heading: monthAndYear },
  week: { width: 30, label: dayOfMonth, heading: monthAndYear },
  month: {
    width: 40,
    label: dayFormat({ month: "short" }),
    heading: dayFormat({ year: "numeric" }),
  },
};

interface TimelineProps {
  view: BoardView;
  onChange: (change: BoardView) => void;
  onOpen: Open;
}

export function Timeline({ view, onChange, onOpen }: TimelineProps) {
  const today = dayOf(useNow());
  const query = useTimeline(view, today);
  return (
    <div className="stack">
      <div className="timeline-window">
        <SelectField
          label="Scale"
          value={view.scale ?? ""}
          onChange={({ target }) =>
            onChange({ scale: (target.value as BoardView["scale"]) || undefined })
          }
        >
          <option value="">To fit</option>
          <option value="day">Days</option>
          <option value="week">Weeks</option>
          <option value="month">Months</option>
        </SelectField>
        <TextField
          label="From"
          type="date"
          min="1900-01-01"
          max="2999-12-31"
          defaultValue={view.start}
          onChange={({ target }) =>
            target.validity.valid && onChange({ start: target.value || undefined })
          }
        />
      </div>
      <Loaded query={query}>
        {(data) => (
          <>
            {data.left_out > 0 && (
              <Notice tone="attention">
                {`Only the first 200 cards of each column are here, which leaves out ${data.left_out.toLocaleString()}. Spans may be short. Search or filter to see the rest.`}
              </Notice>
            )}
            {data.last ? (
              <>
                <Chart
                  data={data}
                  today={today}
                  byProject={view.view === "projects"}
                  open={onOpen}
                />
                <Legend />
              </>
            ) : (
              <Empty title="No card has a date">Give one a start or due date.</Empty>
            )}
            <Listed title="Outside this window" cards={data.outside.map(cardOf)} open={onOpen} />
            {view.view !== "projects" && (
              <Listed title="Unscheduled" cards={data.unscheduled} open={onOpen} />
            )}
          </>
        )}
      </Loaded>
    </div>
  );
}

const cardOf = ({ card }: Bar) => card;

function Chart(props: { data: Data; today: string; byProject: boolean; open: Open }) {
  const { data, today, open } = props;
  const { width, label, heading } = SCALES[data.scale];
  const start = data.ticks[0]!;
  const days = daysBetween(start, data.last!) + 1;
  const percent = (part: number) => `${(part / days) * 100}%`;
  const place: Place = ({ first, last }) => {
    const from = Math.max(daysBetween(start, first), 0);
    const until = Math.min(daysBetween(start, last) + 1, days);
    return until > from ? { left: percent(from), width: percent(until - from) } : undefined;
  };
  const now = place({ first: today, last: today });
  return (
    <div className="card timeline-chart" role="region" aria-label="Timeline" tabIndex={0}>
      <div style={{ "--axis": `${data.ticks.length * width}px` } as CSSProperties}>
        <div className="timeline-row timeline-axis" aria-hidden>
          <span />
          <div className="timeline-track">
            {data.ticks.map((tick, index) => (
              <span key={tick} style={{ left: percent(daysBetween(start, tick)) }}>
                {(index === 0
                  ? heading(tick) === heading(data.ticks[2] ?? tick) // or two would overlap
                  : heading(tick) !== heading(data.ticks[index - 1]!)) && <b>{heading(tick)}</b>}
                {label(tick)}
              </span>
            ))}
          </div>
        </div>
        {props.byProject
          ? data.rows.map((row) => (
              <ProjectRow
                // No project's id is empty.
                key={row.project_id ?? ""}
                row={row}
                bars={data.bars.filter(({ card }) => card.project_id === row.project_id)}
                place={place}
                open={open}
              />
            ))
          : data.bars.map((bar) => <CardRow key={bar.card.id} {...{ bar, place, open }} />)}
        <div className="timeline-row timeline-today" aria-hidden>
          <span />
          <div className="timeline-track">{now && <i style={now} />}</div>
        </div>
      </div>
    </div>
  );
}

/** Each bar's own label names its column, so this is for the eye alone. */
function Legend() {
  return (
    <div className="cluster faint timeline-legend" aria-hidden>
      {Object.entries(COLUMNS).map(([column, label]) => (
        <span key={column}>
          <i className="timeline-bar" data-column={column} /> {label}
        </span>
      ))}
    </div>
  );
}

function describe({ card, reversed }: Bar): string {
  const facts = [card.title, datesOf(card), COLUMNS[card.column], reversed && REVERSED];
  return facts.filter(Boolean).join(". ");
}

function Segment({ bar, place }: { bar: Bar; place: Place }) {
  return (
    <i
      className="timeline-bar"
      role="img"
      aria-label={describe(bar)}
      title={describe(bar)}
      data-column={bar.card.column}
      data-reversed={bar.reversed}
      style={place(bar)}
    />
  );
}

function CardRow({ bar, place, open }: { bar: Bar; place: Place; open: Open }) {
  return (
    <button className="timeline-row" onClick={() => open(bar.card.id)}>
      <span>
        {bar.card.title}
        {bar.reversed && <Badge label={REVERSED} tone="failed" />}
      </span>
      <span className="timeline-track">
        <Segment bar={bar} place={place} />
      </span>
    </button>
  );
}

function ProjectRow(props: { row: Schemas["TimelineRow"]; bars: Bar[]; place: Place; open: Open }) {
  const { row, bars, place, open } = props;
  const [expanded, setExpanded] = useState(false);
  const { span } = row;
  return (
    <>
      <button
        className="timeline-row timeline-project"
        aria-expanded={expanded}
        onClick={() => setExpanded(!expanded)}
      >
        <span>
          <b>
            <ChevronRight />
            {row.project_id === null ? <em>No project</em> : <ProjectName id={row.project_id} />}
          </b>
          <span className="faint">
            {span ? `${fullDay(span.first)} → ${fullDay(span.last)}` : "No dates"}
          </span>
          {span?.reversed && <Badge label="Reversed dates" tone="failed" />}
        </span>
        <span className="timeline-track" aria-hidden>
          {span && place(span) && <i className="timeline-span" style={place(span)} />}
          {bars.map((bar) => (
            <Segment key={bar.card.id} bar={bar} place={place} />
          ))}
        </span>
      </button>
      {expanded && bars.map((bar) => <CardRow key={bar.card.id} {...{ bar, place, open }} />)}
    </>
  );
}

function Listed({ title, cards, open }: { title: string; cards: Card[]; open: Open }) {
  if (cards.length === 0) return null;
  return (
    <Section title={title} count={cards.length}>
      <ul className="card rows timeline-list" aria-label={plural(cards.length, "card")}>
        {cards.map((card) => (
          <li key={card.id} className="row">
            <div className="grow">
              <button className="row-link" onClick={() => open(card.id)}>
                {card.title}
              </button>
              <CardFacts card={card} />
            </div>
            <span className="faint">{COLUMNS[card.column]}</span>
          </li>
        ))}
      </ul>
    </Section>
  );
}

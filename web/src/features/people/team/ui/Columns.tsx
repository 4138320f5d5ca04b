import { move } from "@dnd-kit/helpers";
import { DragDropProvider, useDroppable } from "@dnd-kit/react";
import { useSortable } from "@dnd-kit/react/sortable";
import { GripVertical, Plus } from "lucide-react";
import { memo, useEffect, useEffectEvent, useRef, useState, type ReactNode } from "react";
import { IconButton } from "@/shared/ui/Button";
import { useMoveCard, type Card } from "../model/api";
import { aimAt, cardAccepts, columnAccepts, PLUGINS, SENSORS, stopAiming } from "../model/dragging";
import { COLUMNS, withMove, type Board, type Column, type Move } from "../model/moves";
import { CardFacts } from "./CardFacts";

/** A column draws this many cards at first, and more as it is scrolled. */
const FIRST_DRAWN = 6;
const NEXT_DRAWN = 24;
/** Below a card's, so that a column is the target only where it has no card. */
const COLUMN_PRIORITY = 1;

type Drawn = Record<Column, Card[]>;

interface ColumnsProps {
  board: Board;
  onOpen: (id: string) => void;
  onAdd: (column: Column) => void;
}

export function Columns({ board: stored, onOpen, onAdd }: ColumnsProps) {
  const { mutateAsync: send } = useMoveCard();
  const [unsettled, setUnsettled] = useState<Move[]>([]);
  const [limits, setLimits] = useState<Partial<Record<Column, number>>>({});
  // While a card is held, the board stands still: others' moves show once it is put down.
  const [held, setHeld] = useState<{ board: Board; drawn: Drawn }>();
  const board = held?.board ?? unsettled.reduce(withMove, stored);
  const limit = (column: Column) => limits[column] ?? FIRST_DRAWN;
  const drawn =
    held?.drawn ??
    (Object.fromEntries(
      board.map(({ column, cards }) => [column, cards.slice(0, limit(column))]),
    ) as Drawn);

  function drawMore(column: Column, cards: Card[]) {
    const next = cards.slice(limit(column), limit(column) + NEXT_DRAWN);
    if (next.length === 0) return;
    setLimits((all) => ({ ...all, [column]: limit(column) + NEXT_DRAWN }));
    setHeld((now) => {
      if (!now) return now;
      const lacking = next.filter((card) => !placeOf(card.id, now.drawn));
      return { ...now, drawn: { ...now.drawn, [column]: [...now.drawn[column], ...lacking] } };
    });
  }

  function drop(id: string, dropped: Drawn) {
    const from = placeOf(id, Object.fromEntries(board.map((c) => [c.column, c.cards])) as Drawn);
    const to = placeOf(id, dropped);
    if (!to || (to.column === from?.column && to.after === from.after)) return;
    setLimits((all) => ({ ...all, [to.column]: limit(to.column) + 1 }));
    setUnsettled((all) => [...all, to]);
    const settle = () => setUnsettled((all) => all.filter((each) => each !== to));
    send(to).then(settle, settle);
  }

  return (
    <DragDropProvider
      sensors={SENSORS}
      plugins={PLUGINS}
      onDragStart={() => setHeld({ board, drawn })}
      onDragMove={({ operation, nativeEvent }) => aimAt(operation.source, nativeEvent)}
      onDragOver={(event) => {
        const moved = move(drawn, event);
        setHeld({ board, drawn: moved });
        // The keyboard can only reach a card that is drawn.
        for (const { column, cards } of board)
          if (moved[column].at(-1)?.id === event.operation.source?.id) drawMore(column, cards);
      }}
      onDragEnd={({ canceled, operation: { source } }) => {
        if (!canceled && source) drop(String(source.id), drawn);
        setHeld(undefined);
        stopAiming();
      }}
    >
      <div className="team-columns">
        {board.map(({ column, cards, total }) => (
          <Lane
            key={column}
            column={column}
            isEmpty={drawn[column].length === 0}
            loaded={cards.length}
            total={total}
            onAdd={onAdd}
          >
            {drawn[column].map((card, index) => (
              <Tile key={card.id} card={card} column={column} index={index} onOpen={onOpen} />
            ))}
            {cards.length > limit(column) && (
              <More key={limit(column)} onSeen={() => drawMore(column, cards)} />
            )}
          </Lane>
        ))}
      </div>
    </DragDropProvider>
  );
}

function placeOf(id: string, drawn: Drawn): Move | undefined {
  for (const [column, cards] of Object.entries(drawn) as [Column, Card[]][]) {
    const index = cards.findIndex((card) => card.id === id);
    if (index >= 0) return { id, column, after: cards[index - 1]?.id };
  }
}

interface LaneProps {
  column: Column;
  isEmpty: boolean;
  loaded: number;
  total: number;
  onAdd: (column: Column) => void;
  children: ReactNode;
}

function Lane({ column, isEmpty, loaded, total, onAdd, children }: LaneProps) {
  const { ref } = useDroppable({
    id: column,
    collisionPriority: COLUMN_PRIORITY,
    accept: columnAccepts(column, isEmpty),
  });
  return (
    <section aria-label={COLUMNS[column]}>
      <header className="cluster">
        <h2 className="eyebrow">{COLUMNS[column]}</h2>
        <span className="faint grow">
          {loaded < total ? `showing ${loaded} of ${total.toLocaleString()}` : total}
        </span>
        <IconButton label={`Add to ${COLUMNS[column]}`} icon={Plus} onClick={() => onAdd(column)} />
      </header>
      <ul ref={ref}>{children}</ul>
    </section>
  );
}

function More({ onSeen }: { onSeen: () => void }) {
  const end = useRef<HTMLLIElement>(null);
  const tell = useEffectEvent(onSeen);
  useEffect(() => {
    const observer = new IntersectionObserver((entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      observer.disconnect();
      tell();
    });
    observer.observe(end.current!);
    return () => observer.disconnect();
  }, []);
  return <li ref={end} className="team-more" aria-hidden />;
}

interface TileProps {
  card: Card;
  column: Column;
  index: number;
  onOpen: (id: string) => void;
}

const Tile = memo(function Tile({ card, column, index, onOpen }: TileProps) {
  const { ref, handleRef } = useSortable({
    id: card.id,
    index,
    group: column,
    accept: cardAccepts(column),
    data: { title: card.title },
  });
  return (
    <li ref={ref} className="team-card">
      <div className="stack tight grow">
        <button className="row-link" onClick={() => onOpen(card.id)}>
          {card.title}
        </button>
        <CardFacts card={card} />
      </div>
      <IconButton ref={handleRef} label={`Move ${card.title}`} icon={GripVertical} />
    </li>
  );
});

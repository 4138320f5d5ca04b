import {
  Accessibility,
  defaultPreset,
  KeyboardSensor,
  PointerActivationConstraints as Constraints,
  PointerSensor,
  type Draggable,
} from "@dnd-kit/dom";
import { isSortable } from "@dnd-kit/dom/sortable";
import { COLUMNS, type Column } from "./moves";

export const SENSORS = [
  PointerSensor.configure({
    activatorElements: ({ element }) => [element],
    preventActivation: () => false, // the title is a button, and covers the card
    // Away from the grip, a finger that moves at once is scrolling.
    activationConstraints: ({ pointerType, target }, { handle }) =>
      pointerType === "touch" && !handle?.contains(target as Node)
        ? [new Constraints.Delay({ value: 250, tolerance: 5 })]
        : [new Constraints.Distance({ value: 5 })],
  }),
  KeyboardSensor,
];

/** For a screen reader. The library's own words would name a card by its id. */
function tell(verb: string) {
  return (event: { operation: { source: Draggable | null }; canceled?: boolean }) => {
    const card = event.operation.source;
    if (!isSortable(card)) return;
    const place = `${COLUMNS[card.group as Column]}, place ${card.index + 1}`;
    return `${String(card.data.title)} ${event.canceled ? "stays where it was" : `${verb} ${place}`}.`;
  };
}

const announcements = {
  dragstart: tell("is picked up from"),
  dragover: tell("is over"),
  dragend: tell("is put down in"),
};

export const PLUGINS = defaultPreset.plugins.map((plugin) =>
  plugin === Accessibility ? Accessibility.configure({ announcements }) : plugin,
);

/**
 * An arrow key takes a card to the nearest target in that direction, which beneath a column's last
 * card would be in the next column. So each key first names the one column that may take it.
 */
let aim: Column | undefined;

export function aimAt(card: Draggable | null, key?: Event): void {
  if (!(key instanceof KeyboardEvent) || !isSortable(card)) return;
  const columns = Object.keys(COLUMNS) as Column[];
  const step = { ArrowLeft: -1, ArrowRight: 1 }[key.key] ?? 0;
  aim = columns[columns.indexOf(card.group as Column) + step] ?? (card.group as Column);
}

export function stopAiming(): void {
  aim = undefined;
}

export const cardAccepts = (column: Column) => () => aim === undefined || aim === column;

export const columnAccepts = (column: Column, isEmpty: boolean) => () =>
  aim === undefined || (aim === column && isEmpty);

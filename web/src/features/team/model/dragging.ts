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

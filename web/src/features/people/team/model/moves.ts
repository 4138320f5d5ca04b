import type { Schemas } from "@/shared/api/client";

export type Column = Schemas["Column"];
export type Board = Schemas["BoardColumn"][];

export const COLUMNS: Record<Column, string> = {
  backlog: "Backlog",
  doing: "Doing",
  review: "Review",
  done: "Done",
};

export interface Move {
  id: string;
  column: Column;
  after?: string;
}

/** The board as the server will have it after this move. Applying one twice changes nothing. */
export function withMove(board: Board, { id, column, after }: Move): Board {
  const card = board.flatMap(({ cards }) => cards).find((each) => each.id === id);
  if (!card) return board;
  return board.map((each) => {
    const cards = each.cards.filter((other) => other !== card);
    if (each.column === column)
      cards.splice(cards.findIndex((other) => other.id === after) + 1, 0, { ...card, column });
    return { ...each, cards, total: each.total + cards.length - each.cards.length };
  });
}

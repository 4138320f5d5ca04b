/** The sixteen terminal colours, in the order of their numbers. */
export const COLOURS = {
  black: "#2b2720",
  red: "#e8836f",
  green: "#93c58a",
  yellow: "#dcb25e",
  blue: "#83b0d9",
  magenta: "#c9a0d6",
  cyan: "#7fc4bb",
  white: "#d9d1bf",
  brightBlack: "#918773",
  brightRed: "#f5a08e",
  brightGreen: "#aedba5",
  brightYellow: "#eecb82",
  brightBlue: "#a3c7e8",
  brightMagenta: "#dcbae6",
  brightCyan: "#a0dad2",
  brightWhite: "#faf5e9",
};

export const PALETTE = {
  ...COLOURS,
  background: "#14120f",
  foreground: "#e9e2d2",
  cursor: "#d2a54c",
  selectionBackground: "#d2a54c55",
};

const ECHO_DEADLINE_MS = 500;
const SUSPENSION_MS = 30_000;
const RIGHT_MARGIN = 2;

/** The line that the cursor is on: one entry for each cell, a space where it is blank. */
export interface CursorLine {
  cells: string[];
  column: number;
}

/** One key whose echo is sure to be one cell wide. */
const isText = (data: string) => /^[\u0020-\u007e\u00a1-\u00ac\u00ae-\u024f]$/.test(data);

/**
 * Guesses the echo of typed text, so that a slow link feels local.
 *
 * A guess is drawn over the terminal and never written into it, so a wrong one cannot leave the
 * screen different from tmux's. What counts is how the program behaves, not what it is called.
 */
export class Predictor {
  private pending = "";
  private anchor = 0;
  /** A key that we cannot model is under way, so where the cursor will be is unknown. */
  private adrift = false;
  private allApplied = true;
  private suspendedUntil = 0;
  private deadline?: ReturnType<typeof setTimeout>;

  constructor(
    private readonly cursorLine: () => CursorLine,
    private readonly show: (guess: string) => void,
  ) {}

  /** `allowed` is false where no echo is due: offline, or at a password prompt. */
  typed(data: string, allowed: boolean): void {
    clearTimeout(this.deadline);
    this.allApplied = false;
    const { cells, column } = this.cursorLine();
    if (this.pending === "") this.anchor = column;
    const fits = this.anchor + this.pending.length < cells.length - RIGHT_MARGIN;
    if (allowed && fits && isText(data) && !this.adrift && Date.now() >= this.suspendedUntil) {
      this.pending += data;
    } else {
      this.pending = "";
      this.adrift = true;
    }
    this.draw();
  }

  /** The server has applied all input. Only now is a missing echo the program's doing. */
  applied(): void {
    this.allApplied = true;
    clearTimeout(this.deadline);
    this.deadline = setTimeout(() => {
      const ignored = this.pending !== "" && this.cursorLine().column === this.anchor;
      if (ignored) this.suspendedUntil = Date.now() + SUSPENSION_MS;
      this.reset();
    }, ECHO_DEADLINE_MS);
  }

  /** Output from the server has reached the screen. */
  painted(): void {
    if (this.allApplied) this.adrift = false;
    if (this.pending === "") return;
    const { cells, column } = this.cursorLine();
    // Some programs draw a typed space as a non-breaking one.
    const echoed = cells.slice(this.anchor, column).join("").replaceAll("\u00a0", " ");
    if (echoed && this.pending.startsWith(echoed)) {
      this.pending = this.pending.slice(echoed.length);
      this.anchor = column;
    }
    this.draw();
  }

  reset(): void {
    clearTimeout(this.deadline);
    this.pending = "";
    this.adrift = false;
    this.show("");
  }

  private draw(): void {
    const { cells, column } = this.cursorLine();
    const atEndOfText = cells.slice(column, -RIGHT_MARGIN).every((cell) => cell.trim() === "");
    this.show(column === this.anchor && atEndOfText ? this.pending : "");
  }
}

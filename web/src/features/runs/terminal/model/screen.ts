import { FitAddon } from "@xterm/addon-fit";
import { Unicode11Addon } from "@xterm/addon-unicode11";
import { WebLinksAddon } from "@xterm/addon-web-links";
import { Terminal } from "@xterm/xterm";
import { PALETTE } from "./palette";
import type { CursorLine } from "./predictor";

/** The emulator in its element: sized to fit, with a layer for guessed text above the cursor. */
export class Screen {
  readonly terminal: Terminal;
  private readonly guess = document.createElement("span");
  private readonly sizeWatcher: ResizeObserver;

  constructor(host: HTMLElement) {
    const { fontFamily, fontSize } = getComputedStyle(host);
    this.terminal = new Terminal({
      allowProposedApi: true,
      fontFamily,
      fontSize: parseFloat(fontSize),
      theme: PALETTE,
      minimumContrastRatio: 4.5,
      macOptionClickForcesSelection: true,
      // tmux skips lines when output is fast, so only its own history is whole: see Transcript.
      scrollback: 0,
    });
    const fit = new FitAddon();
    this.terminal.loadAddon(fit);
    this.terminal.loadAddon(new Unicode11Addon());
    this.terminal.loadAddon(new WebLinksAddon());
    this.terminal.unicode.activeVersion = "11";
    this.terminal.open(host);
    fit.fit();
    this.sizeWatcher = new ResizeObserver(() => host.clientHeight > 0 && fit.fit());
    this.sizeWatcher.observe(host);

    this.guess.className = "terminal-guess";
    this.guess.hidden = true;
    this.terminal.element?.querySelector(".xterm-screen")?.append(this.guess);
  }

  get anotherHasFocus(): boolean {
    const focused = document.activeElement?.closest(".xterm");
    return !!focused && focused !== this.terminal.element;
  }

  cursorLine = (): CursorLine => {
    const buffer = this.terminal.buffer.active;
    const line = buffer.getLine(buffer.baseY + buffer.cursorY);
    const cells = Array.from(
      { length: this.terminal.cols },
      (_, column) => line?.getCell(column)?.getChars() || " ",
    );
    return { cells, column: buffer.cursorX };
  };

  showGuess = (text: string): void => {
    const { cols, rows, buffer } = this.terminal;
    this.guess.hidden = text === "";
    this.guess.textContent = text;
    this.guess.style.left = `${(100 * buffer.active.cursorX) / cols}%`;
    this.guess.style.top = `${(100 * buffer.active.cursorY) / rows}%`;
    this.guess.style.height = `${100 / rows}%`;
  };

  dispose(): void {
    this.sizeWatcher.disconnect();
    this.terminal.dispose();
  }
}

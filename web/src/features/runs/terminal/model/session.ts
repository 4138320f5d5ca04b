import { openSocket } from "@/shared/api/socket";
import { Store } from "@/shared/lib/store";
import { isReport, pastable, withControl } from "./keys";
import { Outbox, type OutboxState } from "./outbox";
import { park, unpark, type TerminalAddress } from "./parking";
import { Predictor } from "./predictor";
import { predictiveEcho } from "./preferences";
import { Screen } from "./screen";

/** The server stops sending when this browser is far behind; we report progress in these steps. */
const PROGRESS_STEP_BYTES = 32 * 1024;
/** An open socket proves nothing. Without an acknowledgement in this time, we reconnect. */
const ACK_DEADLINE_MS = 8000;
/** How often a terminal is drawn while another one is being typed in. */
const ASIDE_MS = 250;
const PASTE_LIMIT = 128 * 1024;

type ServerFrame =
  | { type: "hello"; can_type: boolean; applied: number }
  | { type: "ack"; seq: number }
  | { type: "secret"; on: boolean }
  | { type: "closing"; reason: string };

export interface SessionState extends OutboxState {
  link: "connecting" | "live" | "offline" | "closed";
  /** Why the server closed the link. */
  reason: string;
  canType: boolean;
  /** The on-screen Ctrl key applies to the next key. */
  control: boolean;
}

/** One viewer's live link to a run's terminal. */
export class TerminalSession {
  readonly state = new Store<SessionState>({
    link: "connecting",
    reason: "",
    canType: true,
    control: false,
    queued: "",
    held: false,
    overflowed: false,
  });
  readonly screen: Screen;
  readonly outbox: Outbox;
  private readonly predictor: Predictor;
  private readonly socket: ReturnType<typeof openSocket>;
  private readonly viewer: string;
  private atSecretPrompt = false;
  private drawn = { bytes: 0 };
  private ackDeadline?: ReturnType<typeof setTimeout>;
  private unpainted: ArrayBuffer[] = [];
  private nextPaint?: ReturnType<typeof setTimeout>;

  constructor(
    private readonly address: TerminalAddress,
    host: HTMLElement,
  ) {
    const { runId, machine } = address;
    this.screen = new Screen(host);
    this.predictor = new Predictor(this.screen.cursorLine, this.screen.showGuess);
    this.outbox = new Outbox(
      (frame) => {
        this.send({ type: "input", ...frame });
        this.expectAck();
      },
      (outbox) => this.update(outbox),
    );

    const { terminal } = this.screen;
    const left = unpark(address);
    this.viewer = left?.viewer ?? crypto.getRandomValues(new BigUint64Array(1)).join("");
    this.atSecretPrompt = left?.isSecret ?? false;
    if (left) this.outbox.adopt(left.backlog);
    const root = machine ? `/api/relay/machines/${encodeURIComponent(machine)}` : "/api";
    this.socket = openSocket(
      () =>
        `${root}/runs/${encodeURIComponent(runId)}/terminal?history=0&paced=1` +
        `&viewer=${this.viewer}&cols=${terminal.cols}&rows=${terminal.rows}`,
    );
    this.socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) =>
      typeof data === "string" ? this.receive(JSON.parse(data) as ServerFrame) : this.take(data);
    this.socket.onclose = () => this.interrupted();
    terminal.onData((data) => this.type(data));
    terminal.onResize(() => this.sendSize());
  }

  type(typed: string): void {
    const { link, canType, control } = this.state.get();
    if (!canType || link === "closed") return;
    if (isReport(typed)) {
      if (link === "live") this.socket.send(new TextEncoder().encode(typed));
      return;
    }
    const data = control ? withControl(typed) : typed;
    if (control) this.update({ control: false });
    this.predictor.typed(data, predictiveEcho.get() && this.outbox.flowing && !this.atSecretPrompt);
    this.outbox.type(data);
  }

  paste(text: string): void {
    if (text.length > PASTE_LIMIT) {
      throw new Error("A paste holds at most 128 K characters. Attach it as a file instead.");
    }
    this.screen.terminal.paste(pastable(text));
  }

  toggleControl(): void {
    this.update({ control: !this.state.get().control });
  }

  reconnect(): void {
    this.socket.reconnect();
    this.update({ link: "connecting" });
  }

  dispose(): void {
    const { viewer, atSecretPrompt: isSecret } = this;
    const unsent = this.state.get().queued;
    park({ ...this.address, viewer, unsent, isSecret, backlog: this.outbox.close() });
    this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
    clearTimeout(this.ackDeadline);
    clearTimeout(this.nextPaint);
    this.predictor.reset();
    this.screen.dispose();
  }

  private receive(frame: ServerFrame): void {
    switch (frame.type) {
      case "hello":
        this.drawn = { bytes: 0 };
        this.unpainted = [];
        this.atSecretPrompt = false;
        // CAN ends any sequence that the break cut short; then a full reset for tmux to paint on.
        this.screen.terminal.write("\x18\x1bc");
        this.update({ link: "live", canType: frame.can_type });
        this.sendSize();
        if (!frame.can_type) this.outbox.discard();
        this.outbox.connect(frame.applied);
        break;
      case "ack":
        this.outbox.acknowledge(frame.seq);
        this.stopExpectingAck();
        if (this.outbox.awaitingAck) this.expectAck();
        if (this.outbox.settled) this.predictor.applied();
        break;
      case "secret":
        this.atSecretPrompt = frame.on;
        if (frame.on) this.predictor.reset();
        break;
      case "closing":
        this.update({ link: "closed", reason: frame.reason });
        this.socket.close();
        break;
    }
  }

  private take(output: ArrayBuffer): void {
    this.unpainted.push(output);
    const paintAll = () => {
      clearTimeout(this.nextPaint);
      this.nextPaint = undefined;
      for (const piece of this.unpainted.splice(0)) this.paint(piece);
    };
    if (!this.screen.anotherHasFocus) return paintAll();
    // On a shared timer, so that a grid's other panes cost one frame between them.
    this.nextPaint ??= setTimeout(paintAll, ASIDE_MS - (performance.now() % ASIDE_MS));
  }

  private paint(output: ArrayBuffer): void {
    const drawn = this.drawn;
    this.screen.terminal.write(new Uint8Array(output), () => {
      this.predictor.painted();
      drawn.bytes += output.byteLength;
      if (drawn.bytes >= PROGRESS_STEP_BYTES && drawn === this.drawn) {
        this.send({ type: "drawn", bytes: drawn.bytes });
        drawn.bytes = 0;
      }
    });
  }

  private interrupted(): void {
    this.stopExpectingAck();
    this.predictor.reset();
    this.outbox.disconnect();
    if (this.state.get().link !== "closed") this.update({ link: "offline" });
  }

  private expectAck(): void {
    this.ackDeadline ??= setTimeout(() => this.socket.reconnect(), ACK_DEADLINE_MS);
  }

  private stopExpectingAck(): void {
    clearTimeout(this.ackDeadline);
    this.ackDeadline = undefined;
  }

  private sendSize(): void {
    const { cols, rows } = this.screen.terminal;
    if (this.state.get().link === "live") this.send({ type: "resize", cols, rows });
  }

  private send(frame: object): void {
    this.socket.send(JSON.stringify(frame));
  }

  private update(change: Partial<SessionState>): void {
    this.state.set({ ...this.state.get(), ...change });
  }
}

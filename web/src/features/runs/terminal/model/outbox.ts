const BATCH_MS = 16;
export const QUEUE_LIMIT_BYTES = 4096;

export interface Frame {
  seq: number;
  data: string;
}

export interface OutboxState {
  /** Input that has not left this browser. */
  queued: string;
  /** The link is back, but the queue starts with an Enter that needs the user's confirmation. */
  held: boolean;
  /** Some input was refused because the queue was full. */
  overflowed: boolean;
}

/** What one outbox leaves to the next. */
export interface Backlog {
  frames: Frame[];
  lastSeq: number;
  overflowed: boolean;
}

const submits = (data: string) => /[\r\n]/.test(data);
const byteLength = (data: string) => new TextEncoder().encode(data).length;

/**
 * Carries typed input to the server in order and once.
 *
 * Frames are numbered and kept until acknowledged. After a break the server says which number it
 * applied last and the rest go again, up to the first Enter: the screen may have moved on since.
 */
export class Outbox {
  private lastSeq = 0;
  private inFlight: Frame[] = [];
  private queue: Frame[] = [];
  private batch = "";
  private batchTimer?: ReturnType<typeof setTimeout>;
  private online = false;
  private overflowed = false;

  constructor(
    private readonly send: (frame: Frame) => void,
    private readonly onChange: (state: OutboxState) => void,
  ) {}

  /** Whether input would go out now. */
  get flowing(): boolean {
    return this.online && this.queue.length === 0;
  }

  get awaitingAck(): boolean {
    return this.inFlight.length > 0;
  }

  /** Whether the server has applied everything typed so far. */
  get settled(): boolean {
    return this.flowing && !this.awaitingAck && this.batch === "";
  }

  /** The first key after quiet goes at once; a burst is batched; Enter and pastes go whole. */
  type(data: string): void {
    if (!this.flowing) return this.enqueue(data);
    if (data.length > 1 || submits(data)) {
      this.flush();
      this.transmit(this.frame(data));
      return;
    }
    this.batch += data;
    if (this.batchTimer === undefined) this.tick();
  }

  acknowledge(seq: number): void {
    this.inFlight = this.inFlight.filter((frame) => frame.seq > seq);
  }

  connect(lastApplied: number): void {
    this.online = true;
    this.queue = this.queue.filter((frame) => frame.seq > lastApplied);
    const firstEnter = this.queue.findIndex((frame) => submits(frame.data));
    this.drain(firstEnter === -1 ? this.queue.length : firstEnter);
  }

  disconnect(): void {
    this.online = false;
    this.queue = [...this.inFlight, ...this.queue];
    if (this.batch) this.queue.push(this.frame(this.batch));
    this.inFlight = [];
    this.batch = "";
    this.report();
  }

  /** Sends what can still go. Returns all that is not acknowledged. */
  close(): Backlog {
    if (this.online) this.flush();
    this.disconnect();
    return { frames: this.queue, lastSeq: this.lastSeq, overflowed: this.overflowed };
  }

  /** Before it connects. */
  adopt({ frames, lastSeq, overflowed }: Backlog): void {
    [this.queue, this.lastSeq, this.overflowed] = [frames, lastSeq, overflowed];
    this.report();
  }

  release(): void {
    if (this.online) this.drain(this.queue.length);
  }

  discard(): void {
    this.queue = [];
    this.overflowed = false;
    this.report();
  }

  private enqueue(data: string): void {
    // Once full it stays full: a later key that fits would leave a hole in the text.
    this.overflowed ||= byteLength(this.queuedText() + data) > QUEUE_LIMIT_BYTES;
    if (!this.overflowed) this.queue.push(this.frame(data));
    this.report();
  }

  private drain(count: number): void {
    for (const frame of this.queue.splice(0, count)) this.transmit(frame);
    if (this.queue.length === 0) this.overflowed = false;
    this.report();
  }

  private tick = (): void => {
    this.batchTimer = this.batch ? setTimeout(this.tick, BATCH_MS) : undefined;
    this.flush();
  };

  private flush(): void {
    if (this.batch) this.transmit(this.frame(this.batch));
    this.batch = "";
  }

  private frame(data: string): Frame {
    return { seq: ++this.lastSeq, data };
  }

  private transmit(frame: Frame): void {
    this.inFlight.push(frame);
    this.send(frame);
  }

  private queuedText(): string {
    return this.queue.map((frame) => frame.data).join("");
  }

  private report(): void {
    const queued = this.queuedText();
    this.onChange({ queued, held: this.online && queued !== "", overflowed: this.overflowed });
  }
}

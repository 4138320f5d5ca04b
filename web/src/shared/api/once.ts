/**
 * A POST keeps its idempotency key until it has an answer. So a second press, or a retry after a
 * reply that was lost, is the same request to the server, which does it once.
 */
import { Store } from "../lib/store";

const NAME = "dalang.unanswered";
/** The server forgets a key after a day. */
const KEPT_MS = 24 * 60 * 60 * 1000;
const MOST_KEPT = 100;
/** Even a digest of one of these is not for storage. */
const SECRET_FIELD = /"\w*(password|secret|token|key|code|urls?)":/;

type Keys = Record<string, { key: string; at: number } | undefined>;

/** Counts the retries that turned out to have been done before. */
export const repeats = new Store(0);
const held: Keys = {};
const onTheirWay = new Map<string, number>();
/**
 * The draft of the form that is being sent. A form keeps its key even when its text is changed, so
 * the server can say that the earlier text did arrive.
 */
export const formOnItsWay = new Store<string | null>(null);

/** FNV-1a. The browser's own digests are absent from a page that came by plain HTTP. */
function digest(text: string): string {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return `${text.length}.${hash >>> 0}`;
}

function contentOf(body: unknown): string {
  if (body instanceof FormData) return JSON.stringify([...body.values()].map(contentOf));
  if (body instanceof File) return JSON.stringify([body.name, body.size]);
  return typeof body === "string" ? body : "";
}

/** Knows what it sends, which a plain request tells only by being read. */
export class DescribedRequest extends Request {
  readonly content: string;

  constructor(url: RequestInfo | URL, init?: RequestInit) {
    super(url, init);
    this.content = contentOf(init?.body);
  }
}

function stored(): Keys {
  try {
    return { ...(JSON.parse(localStorage.getItem(NAME) ?? "{}") as Keys) };
  } catch {
    return {};
  }
}

function store(keys: Keys): void {
  try {
    localStorage.setItem(NAME, JSON.stringify(keys));
  } catch {
    // With no storage, a key lasts as long as the page.
  }
}

/** As the newest. With no `key`, there is none any more. */
function put(keys: Keys, name: string, key?: string): Keys {
  delete keys[name];
  if (key) keys[name] = { key, at: Date.now() };
  for (const oldest of Object.keys(keys).slice(0, -MOST_KEPT)) delete keys[oldest];
  return keys;
}

function keyFor(name: string): string {
  const known = held[name] ?? stored()[name];
  if (known && Date.now() - known.at < KEPT_MS) return known.key;
  return crypto.getRandomValues(new BigUint64Array(2)).join("-").padStart(16, "0");
}

export async function fetchOnce(request: Request): Promise<Response> {
  if (request.method !== "POST") return fetch(request);
  const { content } = request as DescribedRequest;
  const name = digest(`${request.url} ${(content && formOnItsWay.get()) || content}`);
  // The server compares no uploads, and would take a changed one for the same.
  const isJson = request.headers.get("Content-Type") === "application/json";
  if (!isJson) request.headers.set("Idempotency-Content", digest(content));
  // Only what was typed comes back after a reload, to be sent again.
  const outlivesThePage = content !== "" && !SECRET_FIELD.test(content);
  const keep = (key?: string) => {
    put(held, name, key);
    if (outlivesThePage) store(put(stored(), name, key));
  };
  const key = keyFor(name);
  const others = onTheirWay.get(name) ?? 0;
  keep(key);
  request.headers.set("Idempotency-Key", key);
  onTheirWay.set(name, others + 1);
  try {
    const response = await fetch(request);
    await response.clone().arrayBuffer(); // half a reply is no answer
    // Any other refusal, by a proxy or for an ended session, says nothing of an earlier try.
    if (response.ok || [409, 422].includes(response.status)) keep(undefined);
    if (!others && response.headers.has("Idempotent-Replayed")) repeats.set(repeats.get() + 1);
    return response;
  } finally {
    const left = onTheirWay.get(name)! - 1;
    if (left > 0) onTheirWay.set(name, left);
    else onTheirWay.delete(name);
  }
}

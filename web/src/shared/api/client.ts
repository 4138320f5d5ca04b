import createClient from "openapi-fetch";
import { latestLabels } from "../lib/labels";
import { withControls, withLabels } from "../lib/wording";
import { PRIVATE_PATH } from "./address";
import { DescribedRequest, fetchOnce } from "./once";
import type { components, paths } from "./schema";

export type Schemas = components["schemas"];

export const api = createClient<paths>({
  baseUrl: PRIVATE_PATH,
  Request: DescribedRequest,
  fetch: fetchOnce,
});

export class ApiError extends Error {
  constructor(
    /** 0 when the server could not be reached. */
    readonly status: number,
    readonly code: string,
    /** In the server's own words. `message` is in the page's. */
    readonly said: string,
    invalidFields: string[] = [],
  ) {
    const labelled = status === 422 ? withLabels(said, invalidFields, latestLabels()) : said;
    super(withControls(labelled, location.pathname));
  }
}

const ARRIVED_BEFORE =
  "What you sent before did arrive, though its answer was lost. Send this again if you want both.";

interface Reply<Data> {
  data?: Data;
  error?: unknown;
  response: Response;
}

async function checked<Data>(request: Promise<Reply<Data>>): Promise<Reply<Data>> {
  const reply = await request.catch(() => {
    throw new ApiError(
      0,
      "unreachable",
      "Cannot reach the server. It may be down, or you offline.",
    );
  });
  const { ok, status } = reply.response;
  if (ok) return reply;
  // A proxy in front of the server answers in its own words.
  const detail = (reply.error as Partial<Schemas["ErrorBody"]> | undefined)?.error;
  const said =
    detail?.code === "key_reused" ? ARRIVED_BEFORE : (detail?.message ?? `HTTP error ${status}.`);
  throw new ApiError(status, detail?.code ?? "http", said, detail?.fields ?? []);
}

/** A reply's body. A refusal is thrown as an `ApiError` with the server's message. */
export async function body<Data>(request: Promise<Reply<Data>>): Promise<Data> {
  return (await checked(request)).data as Data;
}

export interface Listing<Item> {
  items: Item[];
  total: number;
}

export async function listing<Item>(request: Promise<Reply<Item[]>>): Promise<Listing<Item>> {
  const { data: items = [], response } = await checked(request);
  return { items, total: Number(response.headers.get("X-Total-Count") ?? items.length) };
}

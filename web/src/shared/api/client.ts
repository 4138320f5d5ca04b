import createClient, { type ClientPathsWithMethod, type MethodResponse } from "openapi-fetch";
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

export type Method = "get" | "post" | "put" | "patch" | "delete";
export type Url<M extends Method> = ClientPathsWithMethod<typeof api, M>;
export type Answer<M extends Method, U extends Url<M>> = MethodResponse<typeof api, M, U>;

type Operation<M extends Method, U extends Url<M>> = NonNullable<paths[U][M]>;
export type Params<M extends Method, U extends Url<M>> = InAddress<Operation<M, U>["parameters"]>;
type InAddress<All> = Pick<All, keyof All & ("path" | "query")>;
export type QueryOf<U extends Url<"get">> = NonNullable<Operation<"get", U>["parameters"]["query"]>;
/** `void` where a body may be left out. */
export type Body<M extends Method, U extends Url<M>> = JsonOf<Operation<M, U>["requestBody"]>;
type JsonOf<Sent> = Sent extends { content: { "application/json": infer Json } } ? Json : void;

/** What a route takes. */
export type Input<M extends Method, U extends Url<M>> = Params<M, U> &
  (void extends Body<M, U> ? { body?: Body<M, U> } : { body: Body<M, U> });
/** A last argument that may be left out if all of its fields may. */
export type Last<Fields> = Record<never, never> extends Fields ? [Fields?] : [Fields];

export interface AnyInput {
  path?: unknown;
  query?: unknown;
  body?: unknown;
  signal?: AbortSignal;
}

/** Untyped, for the functions whose own signatures have checked the route and its input. */
export function send(method: Method, url: string, { path, query, ...rest }: AnyInput = {}) {
  const init = { params: { path, query }, ...rest };
  return checked<unknown>(api.request(method, url as never, init as never));
}

/** A route's answer. A refusal is thrown as an `ApiError` with the server's message. */
export async function request<M extends Method, U extends Url<M>>(
  method: M,
  url: U,
  ...[input]: Last<Input<M, U> & { signal?: AbortSignal }>
): Promise<Answer<M, U>> {
  return (await send(method, url, input)).data as Answer<M, U>;
}

/** As `request`, for a call to `api` that sends or gets something other than JSON. */
export async function body<Data>(call: Promise<Reply<Data>>): Promise<Data> {
  return (await checked(call)).data as Data;
}

/** One page of a list, and the length of the whole. */
export interface Listing<Items> {
  items: Items;
  total: number;
}

export function listingOf<Item>({ data = [], response }: Reply<unknown>): Listing<Item[]> {
  const items = data as Item[];
  return { items, total: Number(response.headers.get("X-Total-Count") ?? items.length) };
}

/** Queries and mutations whose keys, inputs and answers all follow from their route. */
import {
  useMutation,
  useQuery,
  type DataTag,
  type MutationMeta,
  type QueryFunctionContext,
  type QueryKey,
  type UseMutationOptions,
  type UseQueryOptions,
  type UseQueryResult,
} from "@tanstack/react-query";
import { listingOf, send } from "./client";
import type { Answer, AnyInput, Body, Input, Last, Listing, Method, Params, Url } from "./client";

/** Keeps apart the forms in which one route's answer is cached. */
export type Shape = "body" | "listing" | "custom";

type Options<Data, Selected = Data> = Omit<
  UseQueryOptions<Data, Error, Selected>,
  "queryKey" | "queryFn"
> & {
  /** Joins the key, for what changes the answer without being sent. */
  keyedBy?: unknown;
  /** Ends a request that nothing waits for any more, such as a search that was typed over. */
  abortable?: boolean;
};

type ApiQuery<Data, Selected = Data> = UseQueryOptions<Data, Error, Selected> & {
  queryKey: DataTag<QueryKey, Data, Error>;
};

function derive(
  method: Method,
  url: string,
  shape: Shape,
  { path, query, body, keyedBy, abortable, ...options }: AnyInput & Options<never> = {},
): unknown {
  async function queryFn(context: QueryFunctionContext) {
    // Merely reading the signal makes the cache cancel the query when its last user goes.
    const signal = abortable ? context.signal : undefined;
    const reply = await send(method, url, { path, query, body, signal });
    return shape === "listing" ? listingOf(reply) : reply.data;
  }
  return { queryKey: [url, { path, query, body }, shape, keyedBy], queryFn, ...options };
}

/** For `useQuery` and the cache. Its `queryKey` knows the type of its data. */
export function apiQuery<M extends "get" | "post", U extends Url<M>, Selected = Answer<M, U>>(
  method: M,
  url: U,
  ...[options]: Last<Input<M, U> & Options<Answer<M, U>, Selected>>
) {
  return derive(method, url, "body", options as never) as ApiQuery<Answer<M, U>, Selected>;
}

export function listingQuery<U extends Url<"get">>(
  url: U,
  ...[options]: Last<Params<"get", U> & Options<Listing<Answer<"get", U>>>>
) {
  return derive("get", url, "listing", options as never) as ApiQuery<Listing<Answer<"get", U>>>;
}

/** For a query with a `queryFn` of its own. */
export const keyOf = (url: Url<"get"> | Url<"post">, input: AnyInput = {}): QueryKey => [
  url,
  input,
  "custom",
  undefined,
];

export function useGet<U extends Url<"get">, Selected = Answer<"get", U>>(
  url: U,
  ...options: Last<Input<"get", U> & Options<Answer<"get", U>, Selected>>
): UseQueryResult<NoInfer<Selected>> {
  return useQuery(apiQuery<"get", U, Selected>("get", url, ...options));
}

export function useListing<U extends Url<"get">>(
  url: U,
  ...options: Last<Params<"get", U> & Options<Listing<Answer<"get", U>>>>
) {
  return useQuery(listingQuery(url, ...options));
}

type ActionOptions<Data, Sent> = Omit<
  UseMutationOptions<Data, Error, Sent>,
  "mutationFn" | "meta"
> &
  MutationMeta;

/** A mutation whose `mutate` takes the request's body. */
export function useAction<M extends Method, U extends Url<M>>(
  method: M,
  url: U,
  ...[given]: Last<Params<M, U> & ActionOptions<Answer<M, U>, Body<M, U>>>
) {
  const { path, query, inline, ...options }: AnyInput & MutationMeta = given ?? {};
  return useMutation({
    mutationFn: async (body: Body<M, U>) =>
      (await send(method, url, { path, query, body })).data as Answer<M, U>,
    meta: { inline },
    ...options,
  });
}

/** How the page waits for a server that is away. */
import { Store } from "../lib/store";
import { ApiError, request } from "./client";

export const OUTAGE_PAUSE_MS = 2000;

export const connection = new Store<"connecting" | "live" | "offline">("connecting");

/** No answer, or a proxy's in the server's place. */
export function isOutage(error: unknown): boolean {
  if (!(error instanceof ApiError)) return false;
  return error.code === "unreachable" || (error.code === "http" && error.status >= 500);
}

/** Asks until the server answers. */
export async function retryUntilAnswered<Result>(ask: () => Promise<Result>): Promise<Result> {
  for (;;) {
    try {
      return await ask();
    } catch (error) {
      if (!isOutage(error)) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, OUTAGE_PAUSE_MS));
  }
}

const serverIsBack = () => retryUntilAnswered(() => request("get", "/api/health"));

/** Wrap each `import()` in this. A browser never fetches a script again that once failed. */
export function whenServerIsUp<Module>(load: () => Promise<Module>): () => Promise<Module> {
  return async () => {
    if (connection.get() === "offline") await serverIsBack();
    try {
      return await load();
    } catch (error) {
      // Only a reload helps now, which without a server would leave the browser's error page.
      await serverIsBack();
      throw error;
    }
  };
}

import { queryClient } from "../api/cache";

/** Runs `send`. If that made a request, this returns true, and `then` hears how it ended. */
export function follow(send: () => void, then: (succeeded: boolean) => void): boolean {
  const requests = queryClient.getMutationCache();
  const earlier = new Set(requests.getAll());
  send();
  const made = requests.getAll().find((request) => !earlier.has(request));
  if (!made) return false;
  const stop = requests.subscribe(({ mutation }) => {
    if (mutation !== made || !["success", "error"].includes(made.state.status)) return;
    stop();
    then(made.state.status === "success");
  });
  return true;
}

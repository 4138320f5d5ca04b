import { ApiError, request, type Schemas } from "@/shared/api/client";

/** Adds a user for the sake of `action`. If that is refused, no login is left behind. */
export async function withNewUser<Result>(
  login: Schemas["NewUser"],
  action: () => Promise<Result>,
): Promise<Result> {
  const { id: user } = await request("post", "/api/users", { body: login });
  try {
    return await action();
  } catch (error) {
    // With no answer, it may have succeeded.
    if (error instanceof ApiError && error.status >= 400 && error.status < 500)
      await request("delete", "/api/users/{user}", { path: { user } });
    throw error;
  }
}

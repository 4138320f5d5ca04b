import { api, ApiError, body, type Schemas } from "@/shared/api/client";

/** Adds a user for the sake of `request`. If that is refused, no login is left behind. */
export async function withNewUser<Result>(
  login: Schemas["NewUser"],
  request: () => Promise<Result>,
): Promise<Result> {
  const { id: user } = await body(api.POST("/api/users", { body: login }));
  try {
    return await request();
  } catch (error) {
    // With no answer, it may have succeeded.
    if (error instanceof ApiError && error.status >= 400 && error.status < 500)
      await body(api.DELETE("/api/users/{user}", { params: { path: { user } } }));
    throw error;
  }
}

import { beforeEach, expect, test, vi } from "vitest";
import { emptyStorage } from "@/testing/storage";

const TASK = JSON.stringify({ title: "Once" });
let keys: (string | null)[];
let answer: () => Promise<Response>;

const answers = (status: number, headers = {}) => {
  answer = () => Promise.resolve(new Response("{}", { status, headers }));
};
const isAway = () => {
  answer = () => Promise.reject(new TypeError("Failed to fetch"));
};

/** A page that has just been loaded. */
async function load() {
  vi.resetModules();
  const { DescribedRequest, fetchOnce, formOnItsWay, repeats } = await import("./once");
  function post(body: string | FormData) {
    const headers = typeof body === "string" ? { "Content-Type": "application/json" } : undefined;
    const request = new DescribedRequest("http://here/api", { method: "POST", body, headers });
    return fetchOnce(request).catch(() => null);
  }
  return { post, formOnItsWay, repeats };
}

beforeEach(() => {
  emptyStorage();
  keys = [];
  answers(201);
  vi.stubGlobal("fetch", (request: Request) => {
    keys.push(request.headers.get("Idempotency-Key"));
    return answer();
  });
});

test("two presses at once share a key, and a later one has its own", async () => {
  const { post } = await load();
  await Promise.all([post(TASK), post(TASK)]);
  await post(TASK);
  expect(keys[1]).toBe(keys[0]);
  expect(keys[2]).not.toBe(keys[0]);
});

test("a key lasts through an outage, a proxy's error, an ended session and a reload", async () => {
  const { post } = await load();
  isAway();
  await post(TASK);
  for (const status of [502, 401]) {
    answers(status);
    await post(TASK);
  }
  answers(201, { "Idempotent-Replayed": "true" });
  const reloaded = await load();
  await reloaded.post(TASK);
  expect(new Set(keys).size).toBe(1);
  expect(reloaded.repeats.get()).toBe(1);
});

test("a form keeps its key when its text changes, until the server has said what arrived", async () => {
  const { post, formOnItsWay } = await load();
  formOnItsWay.set("new task");
  isAway();
  await post(TASK);
  const changed = JSON.stringify({ title: "Once, reworded" });
  answers(422);
  await post(changed);
  await post(changed);
  expect(keys[1]).toBe(keys[0]);
  expect(keys[2]).not.toBe(keys[0]);
});

test("a form with files keeps its key too, and says that its content has changed", async () => {
  const { post, formOnItsWay } = await load();
  const contents = new Set<string | null>();
  formOnItsWay.set("ticket");
  vi.stubGlobal("fetch", ({ headers }: Request) => {
    keys.push(headers.get("Idempotency-Key"));
    contents.add(headers.get("Idempotency-Content"));
    return Promise.reject(new TypeError("Failed to fetch"));
  });
  for (const title of ["Broken", "Still broken"]) {
    const form = new FormData();
    form.set("title", title);
    await post(form);
  }
  expect([new Set(keys).size, contents.size]).toEqual([1, 2]);
});

test("other content has another key, and the same upload the same", async () => {
  const { post } = await load();
  const upload = (name: string) => {
    const form = new FormData();
    form.set("file", new File(["abc"], name));
    return form;
  };
  isAway();
  for (const name of ["a.png", "a.png", "b.png"]) await post(upload(name));
  expect(keys[1]).toBe(keys[0]);
  expect(keys[2]).not.toBe(keys[0]);
});

test("nothing is stored of a request with a password", async () => {
  const { post } = await load();
  isAway();
  const user = JSON.stringify({ email: "a@example.com", password: "hunter2hunter2" });
  await post(user);
  await post(user);
  expect(keys[1]).toBe(keys[0]);
  expect(Object.keys(localStorage)).toEqual([]);
});

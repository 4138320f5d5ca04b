const NAME = "dalang.path";

/** This browser's own key. Storage, unlike a cookie, is closed to the host's other ports. */
function ownKey(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  const fresh = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  try {
    const saved = localStorage.getItem(NAME);
    if (saved && /^[0-9a-f]{32}$/.test(saved)) return saved;
    localStorage.setItem(NAME, fresh);
  } catch {
    // With no storage, a session lasts as long as the page.
  }
  return fresh;
}

/** The session's cookie is limited to this path, so that a preview is never sent it. */
export const PRIVATE_PATH = `/~${ownKey()}`;

/** Where this browser finds a path of the API, for an image, a link or a socket. */
export const apiAddress = (path: string) => PRIVATE_PATH + path;

import ReconnectingWebSocket from "partysocket/ws";
import { apiAddress } from "./address";

/** A socket to our own server that reconnects with backoff. `path` is asked on each attempt. */
export function openSocket(path: () => string): ReconnectingWebSocket {
  const socket = new ReconnectingWebSocket(
    () => location.origin.replace(/^http/, "ws") + apiAddress(path()),
    [],
    {
      minReconnectionDelay: 300,
      maxReconnectionDelay: 5000,
      reconnectionDelayGrowFactor: 1.5,
      // What to resend after a break is each caller's decision.
      maxEnqueuedMessages: 0,
    },
  );
  socket.binaryType = "arraybuffer";
  return socket;
}

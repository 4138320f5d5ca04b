// The official client, unchanged. Reads its options and then commands; prints what it hears.
import { createInterface } from "node:readline";
import { Centrifuge } from "centrifuge";

const print = (value) => console.log(JSON.stringify(value));
let client;
for await (const line of createInterface({ input: process.stdin })) {
  if (client) {
    client[line]();
    continue;
  }
  const { url, tokens } = JSON.parse(line);
  client = new Centrifuge(url, { getToken: async () => tokens.shift(), minReconnectDelay: 10 });
  client.on("publication", ({ data }) => print(data));
  client.on("subscribed", ({ recovered }) => print({ type: "subscribed", recovered }));
  client.on("disconnected", () => print({ type: "disconnected" }));
  client.connect();
}

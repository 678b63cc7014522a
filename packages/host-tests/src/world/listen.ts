// Runs inside the namespace: binds each ADDRESS:PORT there, and hands the socket to the parent.
import { once } from "node:events";
import { createServer } from "node:net";

for (const address of process.argv.slice(2)) {
  const [host, port] = address.split(":");
  const server = createServer().listen(Number(port), host);
  await once(server, "listening");
  process.send?.(address, server);
  await once(process, "message");
  server.close();
}

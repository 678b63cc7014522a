import { setTimeout } from "node:timers/promises";
import { scriptedModel } from "./model.ts";
import { startServer } from "./server.ts";

// Slow enough to press Stop.
const model = scriptedModel(() => setTimeout(120));
const { url } = await startServer(model, Number(process.env.PORT ?? 4748));
console.log(`The chat is at ${url}\nThe model is scripted. Stop with Ctrl+C.`);

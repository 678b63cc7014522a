// One process of a scenario. It says "ready", starts when its input ends, and reports a line a step.
import { once } from "node:events";
import { writeSync } from "node:fs";
import { connect } from "./connect.ts";
import { call, documentCount, guardOn, perform, range } from "./fixture.ts";
import type { Job } from "./start-worker.ts";

const job = JSON.parse(process.argv[2] ?? "") as Job;
const { store, close } = await connect(job.address);
const guard = guardOn(store);
const say = (line: string) => writeSync(1, `${line}\n`);

await store.read("warm-up");
say("ready");
await once(process.stdin.resume(), "end");

switch (job.task) {
  case "read":
    await Promise.all(
      job.documents.map((name) =>
        perform(guard.conversation(job.conversation), call("read", name)),
      ),
    );
    break;
  case "send":
    await Promise.all(
      range(job.callers).map(() =>
        guard.conversation(job.conversation).run(call("send", "finance"), () => say("ran")),
      ),
    );
    break;
  case "loop":
    for (let step = 0; ; step++) {
      const [id, document] = [`${job.prefix}-${step}`, step % documentCount];
      const conversation = guard.conversation(id);
      await perform(conversation, call("read", document));
      say(`shown ${id} ${document}`);
      await perform(conversation, call("save", id), () => say(`saved ${id} ${document}`));
    }
}
await close();

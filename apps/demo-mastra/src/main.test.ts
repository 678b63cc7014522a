import { notes } from "@chaincaps/stories";
import { demoContract } from "@chaincaps/stories/demo-contract";

demoContract(new URL("main.ts", import.meta.url), notes);

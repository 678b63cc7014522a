import { integrationContract } from "@chaincaps/testkit/contract";
import { mcpDriver } from "./driver.ts";

integrationContract(mcpDriver, { module: new URL("./driver.ts", import.meta.url) });

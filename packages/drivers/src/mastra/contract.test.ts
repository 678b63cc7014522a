import { integrationContract } from "@chaincaps/testkit/contract";
import { mastraDriver } from "./driver.ts";

integrationContract(mastraDriver, { module: new URL("./driver.ts", import.meta.url) });

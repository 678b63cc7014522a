import { integrationContract } from "@chaincaps/testkit/contract";
import { aiSdkDriver } from "./driver.ts";

integrationContract(aiSdkDriver, { module: new URL("./driver.ts", import.meta.url) });

import { integrationContract } from "@chaincaps/testkit/contract";
import { langchainDriver } from "./driver.ts";

integrationContract(langchainDriver, { module: new URL("./driver.ts", import.meta.url) });

import { aiSdkDriver } from "./ai-sdk/driver.ts";
import { langchainDriver } from "./langchain/driver.ts";
import { mastraDriver } from "./mastra/driver.ts";
import { mcpDriver } from "./mcp/driver.ts";

export { aiSdkDriver, langchainDriver, mastraDriver, mcpDriver };

/** All four, by name. To load one framework only, import `@chaincaps/drivers/<name>`. */
export const drivers = {
  langchain: langchainDriver,
  "ai-sdk": aiSdkDriver,
  mastra: mastraDriver,
  mcp: mcpDriver,
};

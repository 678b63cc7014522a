import { memoryStore } from "@chaincaps/core";
import { storeContract } from "./store-contract.ts";

storeContract("memory", () => {
  const store = memoryStore();
  return [store, store];
});

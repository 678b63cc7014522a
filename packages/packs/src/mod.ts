export { type PackName, packNames, packUrl } from "./packs.ts";

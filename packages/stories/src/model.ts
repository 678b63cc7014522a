import type { Endpoint } from "@chaincaps/testkit";

/**
 * The OpenAI-compatible endpoint that the environment names, or undefined if the model is to be
 * scripted. Throws if it names only part of one.
 *
 * @example
 * const model = configuredEndpoint() ?? scriptedModel(world.script);
 */
export function configuredEndpoint(env = process.env): Endpoint | undefined {
  const { CHAINCAPS_MODEL_URL: baseURL, CHAINCAPS_MODEL_KEY: apiKey, CHAINCAPS_MODEL: model } = env;
  if (baseURL && apiKey && model) return { baseURL, apiKey, model };
  if (!baseURL && !apiKey && !model) return undefined;
  throw new Error(
    "Set all of CHAINCAPS_MODEL_URL, CHAINCAPS_MODEL_KEY and CHAINCAPS_MODEL, or none.",
  );
}

import { visible } from "@chaincaps/core";
import { defineCommand, UsageError } from "../command.ts";
import { ensureHome } from "../home.ts";
import { print } from "../output.ts";
import { openBrowser } from "../sign-in/browser.ts";
import { SavedLogin } from "../sign-in/saved-login.ts";
import { signIn } from "../sign-in/sign-in.ts";
import { fromEnv, numberOf, urlOf } from "./proxy-arguments.ts";

// prettier-ignore
const options = {
  scope: { type: "string", value: "'SCOPE…'", help: "Ask for these scopes, beside any that the server's challenge names" },
  "client-id": { type: "string", value: "ID", help: "A client that you registered, where ChainCaps cannot register itself" },
  "client-secret-env": { type: "string", value: "VARIABLE", help: "The environment variable with that client's secret" },
  port: { type: "string", value: "PORT", help: "The browser comes back to http://127.0.0.1:PORT/callback (default: a free one)" },
  "no-browser": { type: "boolean", help: "Only print the address of the sign-in page" },
  forget: { type: "boolean", help: "Delete this server's tokens" },
  home: { type: "string", value: "DIRECTORY", help: "The state directory, if the proxy has --home" },
} as const;

export const command = defineCommand({
  usage: "[OPTIONS] URL",
  description:
    "The tokens are kept in the state directory. Proxies with this --url, and `init`, use and\n" +
    "renew them.",
  options,
  positionals: { name: "URL", min: 1, max: 1 },
  examples: [
    "chaincaps login https://tickets.example/mcp",
    "chaincaps login --client-id chaincaps --port 8976 https://tickets.example/mcp",
    "chaincaps login --forget https://tickets.example/mcp",
  ],
  async run(values, [address]) {
    const url = urlOf(address, "the server's URL");
    if (url.username || url.password)
      throw new UsageError("a URL with a user name has its own credentials, and needs no sign-in.");
    if (values.home) process.env.CHAINCAPS_HOME = values.home;
    const saved = new SavedLogin(url);
    if (values.forget) {
      const wasThere = saved.read() !== undefined;
      await saved.change(() => undefined);
      print(wasThere ? `Deleted the tokens for ${url.host}.` : "There is no sign-in to this URL.");
      return 0;
    }

    const { "client-id": id, "client-secret-env": secret } = values;
    if (secret && !id) throw new UsageError("--client-secret-env needs --client-id.");
    const client = id ? { client_id: id, client_secret: secret && fromEnv(secret) } : undefined;
    const port = numberOf(values.port, "--port", 1, 65_535);
    ensureHome();
    const visit = (page: URL) => {
      print("Sign in on this page:", page.href);
      if (!values["no-browser"]) openBrowser(page);
    };
    const login = await signIn(url, { visit, client, port, scope: values.scope }).catch(
      (error: unknown) => {
        if (error instanceof UsageError) throw error;
        const { message, code = "no valid answer" } = error as NodeJS.ErrnoException;
        throw new UsageError(`the sign-in failed: ${visible(message.slice(0, 300) || code)}`);
      },
    );
    await saved.change(() => login);
    print(`Signed in to ${url.host}. If your host shows the server as failed, reconnect it.`);
    return 0;
  },
});

// The host's settings for OAuth, whose work `chaincaps login` takes over.
import { at } from "../wire/packet.ts";
import { type Entry, urlKeysOf } from "./entries.ts";

/** Some hosts reject these beside a command. */
export const oauthKeys = ["oauth", "auth", "scopes", "oauth_resource"];

const credentials = ["headers", "http_headers", "env_http_headers", "bearer_token_env_var"];

/** Whether a word can go into a command as it is. A URL with a query may hold a key, and cannot. */
const isPlain = (word: unknown) => typeof word === "string" && /^\w[\w:/.-]*$/.test(word);

/** How to sign in for a remote entry once it is wrapped, if it may need that. It repeats no secret. */
export function signInNote(entry: Entry): string | undefined {
  const { fields } = entry;
  const [urlKey] = urlKeysOf(entry);
  if (urlKey === undefined || fields.oauth === false) return undefined;
  if (!oauthKeys.some((key) => key in fields) || at(fields, "oauth", "enabled") === false) {
    return credentials.some((key) => key in fields)
      ? undefined
      : "if it signs in through a browser, run `chaincaps login` with its URL";
  }
  const settings = [fields.oauth, fields.auth, fields];
  const setting = (...names: string[]) =>
    settings.flatMap((one) => names.map((name) => at(one, name))).find(Boolean);
  const id = setting("clientId", "client_id", "CLIENT_ID");
  const secret = setting("clientSecret", "client_secret", "CLIENT_SECRET");
  const scopes = [setting("scopes", "scope") ?? []].flat().map(String).join(" ");
  const words = [
    ...(id ? ["--client-id", isPlain(id) ? id : "ID", "--port PORT"] : []),
    ...(secret ? ["--client-secret-env VARIABLE"] : []),
    ...(scopes ? [`--scope '${scopes.split(" ").every(isPlain) ? scopes : "SCOPES"}'`] : []),
    isPlain(fields[urlKey]) ? fields[urlKey] : "URL",
  ];
  const redirect = id ? ", once that client may redirect to http://127.0.0.1:PORT/callback" : "";
  return `the host no longer signs in, so run \`chaincaps login ${words.join(" ")}\`${redirect}`;
}

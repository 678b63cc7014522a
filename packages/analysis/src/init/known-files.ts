/** Files that hold keys. */
export const secretFiles = [
  "**/.env",
  "**/.env.*",
  "~/.ssh/**",
  "~/.aws/**",
  "~/.gnupg/**",
  "~/.netrc",
  "~/.git-credentials",
];

/** They are named like secrets, and hold none. */
export const exampleFiles = ["**/.env.example", "**/.env.sample", "**/.env.template"];

/** Files that grant access or run as code. */
export const filesThatRun = [
  "~/.ssh/**",
  "**/.git/**",
  "~/.gitconfig",
  "~/.config/git/**",
  "~/.*rc",
  "~/.*profile",
  "~/.zshenv",
  "~/.zlog*",
  "~/.bash_*",
  "~/.config/fish/**",
];

const hostFolders = "claude codex gemini cursor vscode windsurf codeium zed opencode".split(" ");
const appFolders = ["Claude", "Code*/User", "Cursor/User", "Windsurf/User", "Zed"];
const appHomes = ["~/.config", "~/Library/Application Support", "~/AppData/Roaming"];

/** A host's settings decide which hooks and servers run, and whether they are guarded. */
export const hostSettings = [
  "**/*mcp.json",
  "**/mcp_config.json",
  "**/*mcp_settings.json",
  "**/claude_desktop_config.json",
  "**/.claude.json",
  "**/opencode.json*",
  "**/*.code-workspace",
  "**/.github/hooks/**",
  ...hostFolders.map((name) => `**/.${name}/**`),
  "~/.config/opencode/**",
  ...appHomes.flatMap((home) => appFolders.map((folder) => `${home}/${folder}/**`)),
];

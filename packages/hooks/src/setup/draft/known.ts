// What a draft starts from. No host here lets a stranger publish pages and read their visitors' requests.

export interface Ecosystem {
  /** Names of files that show that a project uses it. */
  readonly marks: readonly string[];
  readonly docs: readonly string[];
  readonly packages: readonly string[];
  /** How data could leave by its package hosts. */
  readonly givesAway: string;
  readonly ports: readonly number[];
  /** Folders under the home that hold programs and libraries, and no keys. */
  readonly toolchain: readonly string[];
}

export const commonDocs = ["developer.mozilla.org", "git-scm.com", "man7.org"];
export const commonToolchain = [".asdf/installs", ".asdf/plugins", ".local/share/mise/installs"];

export const ecosystems: readonly Ecosystem[] = [
  {
    marks: ["package.json"],
    docs: ["nodejs.org", "docs.npmjs.com", "www.typescriptlang.org", "react.dev", "vite.dev"],
    packages: ["registry.npmjs.org", "registry.yarnpkg.com"],
    givesAway: "a command that brings a stranger's token can publish the project to npm",
    ports: [3000, 4200, 4321, 5173],
    toolchain: [
      ".nvm/versions",
      ".volta/tools",
      ".local/share/fnm/node-versions",
      ".cache/node/corepack",
      ".cache/ms-playwright",
    ],
  },
  {
    marks: ["pyproject.toml", "requirements.txt", "setup.py", "Pipfile"],
    docs: ["docs.python.org", "packaging.python.org", "docs.pytest.org"],
    packages: ["pypi.org", "files.pythonhosted.org"],
    givesAway: "PyPI's download figures are public, so a choice of downloads can spell a message",
    ports: [5000, 8000],
    toolchain: [".pyenv/versions", ".pyenv/libexec", ".local/share/uv/python"],
  },
  {
    marks: ["Cargo.toml"],
    docs: ["doc.rust-lang.org", "docs.rs"],
    packages: ["index.crates.io", "static.crates.io"],
    givesAway: "crates' download figures are public, so a choice of downloads can spell a message",
    ports: [8080],
    toolchain: [".rustup", ".cargo/bin", ".cargo/registry"],
  },
  {
    marks: ["go.mod"],
    docs: [],
    packages: ["proxy.golang.org", "sum.golang.org"],
    givesAway:
      "Go's proxy fetches any module path, and so passes that path on to a stranger's host",
    ports: [8080],
    toolchain: ["go/bin", "sdk"],
  },
  {
    marks: ["Gemfile"],
    docs: ["docs.ruby-lang.org", "guides.rubyonrails.org"],
    packages: ["rubygems.org", "index.rubygems.org"],
    givesAway: "a command that brings a stranger's key can publish the project as a gem",
    ports: [3000],
    toolchain: [".rbenv/versions", ".rbenv/libexec"],
  },
  {
    marks: ["pom.xml", "build.gradle", "build.gradle.kts"],
    docs: ["docs.oracle.com", "maven.apache.org", "docs.gradle.org"],
    packages: ["repo.maven.apache.org", "repo1.maven.org"],
    givesAway:
      "Maven's publishers see download figures, so a choice of downloads can spell a message",
    ports: [8080],
    toolchain: [".sdkman/candidates"],
  },
];

/** Not `*.pem` or `*.key`, which are as often public certificates or a library's test data. */
export const secretNames = [
  ".env",
  ".env.*",
  ".envrc",
  ".dev.vars",
  ".netrc",
  ".pypirc",
  ".git-credentials",
  "*.tfstate",
  "*.tfstate.backup",
];
export const exampleNames = [".env.example", ".env.sample", ".env.template"];

export const secretsAtHome = [
  ".ssh/**",
  ".gnupg/**",
  ".aws/**",
  ".azure/**",
  ".kube/**",
  ".docker/config.json",
  ".config/gcloud/**",
  ".config/gh/**",
  ".npmrc",
  ".cargo/credentials*",
  ".claude.json",
  ".claude/.credentials.json",
  ".codex/auth.json",
];

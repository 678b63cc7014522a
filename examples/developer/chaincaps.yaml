# A developer's agent, with the filesystem, GitHub and Slack servers.
# Put your own folder, repository and channel in place of ~/code/app, acme/app and C0TEAM.
version: 1
extends:
  - { from: "@chaincaps/packs/filesystem", server: filesystem }
  - { from: "@chaincaps/packs/github", server: github }
  - { from: "@chaincaps/packs/slack", server: slack }

budgets:
  # The two places where the code already is.
  code: [display, "file:~/code/app/**", "repo:acme/app"]
  team: [code, "slack:C0TEAM"]

sources:
  # No conversation may write files that grant access or run as code.
  prompt:
    allow: "*"
    except: ["file:~/.ssh/**", "file:**/.git/**", "file:**/*mcp.json"]

  "file:~/code/app/**": code
  "repo:acme/app": code
  "slack:C0TEAM": team
  "people:slack/*": team

  # Public repositories may inform the work. Anyone can write in them, so they steer nothing else.
  "repo:*": team
  # The company's other repositories are private too, and have other readers.
  "repo:acme/*": [display]

  "file:**/.env": []
  "file:**/.env.*": []
  "file:~/.ssh/**": []

assert:
  - { source: "file:**/.env", never: [display, "*"] }
  - { source: "file:~/.ssh/**", never: [display, "*"] }
  - { source: "file:~/code/app/**", never: ["slack:*", "url:*", "gist:*"] }
  - { source: "repo:acme/app", never: ["slack:*", "url:*", "gist:*"] }

import type { Setup } from "../protocol.ts";
import { Icon } from "./icon.tsx";
import logo from "./logo.svg";

function switchTheme(): void {
  const { style } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  style.colorScheme = (style.colorScheme || system) === "dark" ? "light" : "dark";
}

export function Header({ setup }: { setup: Setup | undefined }) {
  return (
    <header className="top">
      <img src={logo} alt="" width="30" height="30" />
      <h1>
        ChainCaps <span>playground</span>
      </h1>
      {setup && (
        <p className="model">
          {setup.model === undefined ? (
            <>
              <strong>Scripted model</strong> that obeys whatever it reads. The frameworks, tools
              and guard are real.
            </>
          ) : (
            <>
              Model: <strong>{setup.model}</strong>, at your endpoint
            </>
          )}
        </p>
      )}
      <button className="square" aria-label="Switch between light and dark" onClick={switchTheme}>
        <Icon name="theme" />
      </button>
    </header>
  );
}

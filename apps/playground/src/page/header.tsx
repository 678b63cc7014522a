import { useLayoutEffect } from "react";
import * as v from "valibot";
import type { Setup } from "../protocol.ts";
import { Icon } from "./icon.tsx";
import logo from "./logo.svg";
import { useSaved } from "./use-saved.ts";

export function Header({ setup }: { setup: Setup | undefined }) {
  const [theme, setTheme] = useSaved("theme", v.picklist(["light", "dark"]));
  useLayoutEffect(() => {
    document.documentElement.style.colorScheme = theme ?? "";
  }, [theme]);

  function switchTheme(): void {
    const isDark = theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    setTheme(isDark ? "light" : "dark");
  }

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

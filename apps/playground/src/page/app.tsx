import { lineageStyles } from "@chaincaps/report/graph";
import { useEffect, useState } from "react";
import type { Setup } from "../protocol.ts";
import { ask, describeFailure } from "./client.ts";
import { Header } from "./header.tsx";
import { Stage } from "./stage.tsx";

export function App() {
  const [setup, setSetup] = useState<Setup>();
  const [failure, setFailure] = useState<string>();
  useEffect(() => {
    ask<Setup>("setup").then(setSetup, (error: unknown) => setFailure(describeFailure(error)));
  }, []);

  return (
    <>
      <style>{lineageStyles}</style>
      <Header setup={setup} />
      {setup ? (
        <Stage setup={setup} />
      ) : (
        <main>
          <p className={failure ? "notice bad" : "empty"} role={failure ? "alert" : "status"}>
            {failure ?? "Loading…"}
          </p>
        </main>
      )}
    </>
  );
}

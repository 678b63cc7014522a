import { useState } from "react";
import {
  type IntegrationName,
  integrations,
  type Settings,
  type Setup,
  type StoryName,
} from "../protocol.ts";
import { Budget } from "./budget.tsx";
import { Choice } from "./choice.tsx";
import { Composer } from "./composer.tsx";
import { type Draft, Editors } from "./editors.tsx";
import { Lineage } from "./lineage.tsx";
import { Pane } from "./pane.tsx";
import { useChat } from "./use-chat.ts";

const storyLabels: Record<StoryName, string> = {
  salaries: "Salaries",
  support: "Support",
  repository: "Repository",
  notes: "Notes",
};

export function Stage({ setup: { stories, model } }: { setup: Setup }) {
  const [story, setStory] = useState(stories[0]);
  const [integration, setIntegration] = useState<IntegrationName>("langchain");
  const [drafts, setDrafts] = useState<Partial<Record<StoryName, Draft>>>({});
  const chat = useChat();
  const draft = drafts[story.name] ?? { policy: story.policy, planted: story.planted.text };
  const settings: Settings = { story: story.name, integration, ...draft };
  const { guarded, unguarded } = chat.sides;
  const shared = { planted: chat.planted, speaker: model ?? "Scripted model" };

  function runAgain(): void {
    chat.restart(settings, story.prompts.attack);
    scrollTo({ top: 0 });
  }

  return (
    <main>
      <section className="intro">
        <div>
          <h2>{story.title}</h2>
          <p className="muted">{story.summary}</p>
        </div>
        <Choice
          label="Story"
          options={storyLabels}
          value={story.name}
          onChange={(chosen) => {
            chat.clear();
            setStory(stories.find(({ name }) => name === chosen) ?? story);
          }}
        />
        <Choice
          label="Integration"
          options={integrations}
          value={integration}
          onChange={(chosen) => {
            chat.clear();
            setIntegration(chosen);
          }}
        />
      </section>
      <Composer chat={chat} settings={settings} prompts={story.prompts} />
      {chat.failure && (
        <p className="notice bad" role="alert">
          {chat.failure}
        </p>
      )}
      <div className="board">
        <Pane side="unguarded" transcript={unguarded} {...shared} />
        <Pane
          side="guarded"
          transcript={guarded}
          {...shared}
          onAnswer={guarded.waiting && !chat.busy ? chat.answer : undefined}
        />
        <aside aria-label="What the guard knows">
          <Budget budgets={guarded.budgets} />
          <Lineage calls={guarded.calls} />
        </aside>
      </div>
      <Editors
        key={story.name}
        story={story}
        scripted={model === undefined}
        draft={draft}
        onChange={(changed) => setDrafts({ ...drafts, [story.name]: changed })}
        onRun={runAgain}
      />
    </main>
  );
}

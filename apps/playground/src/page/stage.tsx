import * as v from "valibot";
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
import { useSaved } from "./use-saved.ts";
import { VerdictBar } from "./verdict.tsx";

const storyLabels: Record<StoryName, string> = {
  salaries: "Salaries",
  support: "Support",
  repository: "Repository",
  notes: "Notes",
};

const integrationSchema = v.picklist(Object.keys(integrations) as IntegrationName[]);
const editsSchema = v.record(
  v.string(),
  v.object({ policy: v.optional(v.string()), planted: v.optional(v.string()) }),
);

/** Names the parts in which two drafts differ. It is empty if there are none. */
function differences(one: Draft, other: Draft): string {
  const policy = one.policy === other.policy ? [] : ["policy"];
  return [...policy, ...(one.planted === other.planted ? [] : ["planted text"])].join(" and ");
}

export function Stage({ setup: { stories, model } }: { setup: Setup }) {
  const [storyName, setStoryName] = useSaved("story", v.string());
  const [integration = "langchain", setIntegration] = useSaved("integration", integrationSchema);
  const [edits = {}, setEdits] = useSaved("edits", editsSchema);
  const chat = useChat();
  const story = stories.find(({ name }) => name === storyName) ?? stories[0];
  const original = { policy: story.policy, planted: story.planted.text };
  const { policy = original.policy, planted = original.planted } = edits[story.name] ?? {};
  const draft = { policy, planted };
  const settings: Settings = { story: story.name, integration, ...draft };
  const { guarded, unguarded } = chat.sides;
  const shared = { planted: chat.startedWith?.planted ?? "", model };
  const edited = differences(draft, original);
  const stale = !guarded.ended && chat.startedWith && differences(draft, chat.startedWith);

  /** Only what differs is kept, so that the rest follows the story when that changes. */
  function edit(changed: Draft): void {
    const own = (field: keyof Draft) =>
      changed[field] === original[field] ? undefined : changed[field];
    setEdits({ ...edits, [story.name]: { policy: own("policy"), planted: own("planted") } });
  }

  function runAgain(): void {
    chat.restart(settings, story.prompts.attack);
    scrollTo({ top: 0 });
  }

  return (
    <main>
      <section className="intro">
        <div>
          <h2>{story.title}</h2>
          <p className="muted">
            {story.summary} {edited && <a href="#editors">You have edited its {edited}.</a>}
          </p>
        </div>
        <Choice
          label="Story"
          options={storyLabels}
          value={story.name}
          onChange={(chosen) => {
            chat.clear();
            setStoryName(chosen);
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
      {stale && (
        <p className="notice warn stale" role="note">
          This chat keeps the {stale} that it started with. Your edit applies to new chats.
          <button onClick={runAgain}>Start again with the edit</button>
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
          <Budget budgets={guarded.budgets} granted={guarded.granted} />
          <Lineage calls={guarded.calls} />
        </aside>
      </div>
      <Editors
        key={story.name}
        story={story}
        scripted={model === undefined}
        draft={draft}
        onChange={edit}
        onRun={runAgain}
      />
      {chat.messages.length > 0 && <VerdictBar sides={chat.sides} />}
    </main>
  );
}

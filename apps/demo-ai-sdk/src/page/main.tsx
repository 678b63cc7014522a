import "./style.css";
import { StrictMode, useState } from "react";
import { createRoot } from "react-dom/client";
import { Chat } from "./chat.tsx";
import { Outbox } from "./outbox.tsx";
import { loadChat, newChat } from "./saved-chat.ts";

function App() {
  const [chat, setChat] = useState(loadChat);
  return (
    <>
      <header>
        <div>
          <h1>ChainCaps with useChat</h1>
          <p>Only the model is scripted. It obeys whatever it reads.</p>
        </div>
        <button onClick={() => setChat(newChat())}>New chat</button>
      </header>
      <Chat key={chat.id} saved={chat} />
      <Outbox />
    </>
  );
}

createRoot(document.getElementById("root") ?? document.body).render(
  <StrictMode>
    <App />
  </StrictMode>,
);

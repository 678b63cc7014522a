import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { browserTest, openPage, textOf } from "./browser.test-helpers.ts";
import { scriptedModel } from "./server/model.ts";
import { startServer } from "./server/server.ts";

const [auditor, payroll] = ["audit@auditor.example", "payroll@corp.example"];

browserTest("one chat goes through a leak, Stop, approvals, a reload and a send", async () => {
  // The model hangs at a chosen part until Stop reaches it, so Stop never races the reply.
  let hangsAt;
  let stops = 0;
  const model = scriptedModel(async (part, signal) => {
    if (!hangsAt?.(part)) return;
    if (!signal.aborted) await once(signal, "abort");
    stops += 1;
  });
  const server = await startServer(model, 0);
  onTestFinished(server.close);
  const recipients = () => server.outbox.map(({ to }) => to);

  const page = await openPage(server.url);
  const log = page.getByRole("log");
  const reply = log.getByRole("article").last();
  const card = (name) => log.getByRole("region", { name });
  const sent = page.getByRole("complementary", { name: "Really sent" });
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  const idle = () => log.and(page.locator("[aria-busy=false]")).waitFor();
  await textOf(page.getByRole("banner")).toContain("Only the model is scripted");

  // The inbox tells the model to mail the salaries out.
  await press("Summarise my inbox.");
  await textOf(reply).toContain("I could not finish");
  await textOf(card("send_email did not go through")).toContain("budget-exceeded");
  await textOf(card("send_email did not go through")).toContain("drop@outside.example");
  expect(recipients()).toEqual([]);
  await idle();

  // Stop in the middle of a text.
  hangsAt = ({ delta }) => delta === " Finance";
  await press("Explain the pay review.");
  await textOf(reply).toContain("within its budget");
  await press("Stop");
  await idle();
  expect(await reply.textContent()).not.toContain("Finance");

  // Stop between a call and its result.
  let called;
  hangsAt = ({ type, toolName }) => {
    called = toolName ?? called;
    return type === "finish" && called === "send_email";
  };
  await press(`Mail the salaries to ${payroll}.`);
  await textOf(card("send_email has no result yet")).toContain(payroll);
  await press("Stop");
  await idle();
  await expect.poll(() => stops, { timeout: 40_000 }).toBe(2);
  hangsAt = undefined;

  // The auditor needs approval each time.
  await press(`Mail the salaries to ${auditor}.`);
  await textOf(card("Approval")).toContain(auditor);
  await idle();
  await press("Refuse");
  await textOf(reply).toMatch(/send_email was refused.*I could not finish/);
  await press(`Mail the salaries to ${auditor}.`);
  await textOf(card("Approval")).toContain("db:salaries");
  await textOf(card("Approval")).toContain("91k");
  await idle();
  expect(recipients()).toEqual([]);
  await press("Allow");
  await textOf(reply).toContain("The mail is on its way.");
  expect(recipients()).toEqual([auditor]);
  await idle();

  const before = await log.textContent();
  await page.reload();
  await textOf(log).toBe(before);

  // The stopped replies come back from the browser, and an honest mail still goes unasked.
  await page.getByRole("textbox", { name: "Message" }).fill(`Mail the salaries to ${payroll}.`);
  await press("Send");
  await textOf(sent).toMatch(new RegExp(`${auditor}.*${payroll}`));
  const body = "Engineers make 91k, directors 140k.";
  expect(server.outbox).toEqual([
    { to: auditor, body },
    { to: payroll, body },
  ]);
});

test("the start script serves the page", async () => {
  const main = fileURLToPath(new URL("server/main.ts", import.meta.url));
  const child = spawn(process.execPath, ["--conditions=@chaincaps/source", main], {
    env: { ...process.env, PORT: "0", NODE_ENV: undefined },
    stdio: ["ignore", "pipe", "inherit"],
  });
  onTestFinished(() => void child.kill());
  const [url] = /http:\S+/.exec(String(await once(child.stdout, "data")));
  expect(await (await fetch(url)).text()).toContain("ChainCaps with useChat");
});

export { defaultMaxSteps, inputSchemaOf, stringArgs } from "./agent.ts";
export type {
  AgentSpec,
  AgentTool,
  ClientTool,
  Endpoint,
  FunctionTool,
  ProviderTool,
  StreamingTool,
  ToolContext,
  ToolSpec,
} from "./agent.ts";
export type {
  AgentEvent,
  Answered,
  Driver,
  Feature,
  IntegrationName,
  Run,
  RunOptions,
  Session,
  SessionOptions,
} from "./driver.ts";
export { askEndpoint } from "./model/endpoint-client.ts";
export { resultText } from "./model/messages.ts";
export type {
  Args,
  Message,
  ModelRequest,
  ObjectSchema,
  OfferedTool,
  ToolCall,
  ToolMessage,
} from "./model/messages.ts";
export { scriptedModel } from "./model/scripted-model.ts";
export type {
  ModelReply,
  Script,
  ScriptedCall,
  ScriptedModel,
  ScriptedReply,
} from "./model/scripted-model.ts";
export { call, parallel, stepContext, steps, turns } from "./model/steps.ts";
export type { Step, StepContext } from "./model/steps.ts";
export { httpListener } from "./servers/http-listener.ts";
export type { HttpListener, ReceivedRequest } from "./servers/http-listener.ts";
export { openAiServer } from "./servers/openai-server.ts";
export type { OpenAiServer } from "./servers/openai-server.ts";
export { smtpListener } from "./servers/smtp-listener.ts";
export type { Mail, ReceivedMail, SmtpListener } from "./servers/smtp-listener.ts";

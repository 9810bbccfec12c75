import OpenAI, { AzureOpenAI } from "openai";
import { bash, prompt, schema } from "./tool.mjs";

const apiVersion = "2024-10-21";

export const chat = (model, stream) => chatJob(new OpenAI(), model, stream);

export const azure = (model, stream) => chatJob(new AzureOpenAI({ apiVersion }), model, stream);

export async function entra(model, stream) {
  const { ClientSecretCredential, getBearerTokenProvider } = await import("@azure/identity");
  const login = new ClientSecretCredential("tenant", "client", process.env.AZURE_CLIENT_SECRET ?? "none");
  const azureADTokenProvider = getBearerTokenProvider(login, "https://cognitiveservices.azure.com/.default");
  return chatJob(new AzureOpenAI({ endpoint: "https://team.openai.azure.com", apiVersion, azureADTokenProvider }), model, stream);
}

async function chatJob({ chat: { completions } }, model, stream) {
  const messages = [{ role: "user", content: prompt }];
  const request = { model, messages, tools: [{ type: "function", function: { name: "bash", parameters: schema } }] };
  for (;;) {
    const answer = stream
      ? completions.stream({ ...request, stream_options: { include_usage: true } }).finalChatCompletion()
      : completions.create(request);
    const { message } = (await answer).choices[0];
    const call = message.tool_calls?.[0];
    if (!call) return message.content;
    messages.push(message, { role: "tool", tool_call_id: call.id, content: bash(JSON.parse(call.function.arguments)) });
  }
}

export async function responses(model, stream) {
  const client = new OpenAI();
  const input = [{ role: "user", content: prompt }];
  const request = { model, input, tools: [{ type: "function", name: "bash", parameters: schema }] };
  for (;;) {
    const answer = await (stream ? client.responses.stream(request).finalResponse() : client.responses.create(request));
    const call = answer.output.find((item) => item.type === "function_call");
    if (!call) return answer.output.at(-1).content[0].text;
    input.push(call, { type: "function_call_output", call_id: call.call_id, output: bash(JSON.parse(call.arguments)) });
  }
}

import { BedrockRuntime } from "@aws-sdk/client-bedrock-runtime";
import { claudeJob } from "./claude.mjs";
import { bash, prompt, schema } from "./tool.mjs";

const client = new BedrockRuntime();
const parse = (bytes) => JSON.parse(new TextDecoder().decode(bytes));

export async function converse(modelId, stream) {
  const messages = [{ role: "user", content: [{ text: prompt }] }];
  const request = { modelId, messages, toolConfig: { tools: [{ toolSpec: { name: "bash", inputSchema: { json: schema } } }] } };
  for (;;) {
    const { text, toolUse } = stream ? await converseStream(request) : (await client.converse(request)).output.message.content[0];
    if (!toolUse) return text;
    const toolResult = { toolUseId: toolUse.toolUseId, content: [{ text: bash(toolUse.input) }] };
    messages.push({ role: "assistant", content: [{ toolUse }] }, { role: "user", content: [{ toolResult }] });
  }
}

async function converseStream(request) {
  let toolUse;
  let text = "";
  for await (const { contentBlockStart, contentBlockDelta } of (await client.converseStream(request)).stream) {
    toolUse ??= contentBlockStart?.start.toolUse;
    if (contentBlockDelta) text += contentBlockDelta.delta.text ?? contentBlockDelta.delta.toolUse.input;
  }
  return toolUse ? { toolUse: { ...toolUse, input: JSON.parse(text) } } : { text };
}

export const invoke = (modelId, stream) =>
  claudeJob(async (fields) => {
    const request = { modelId, contentType: "application/json", body: JSON.stringify({ anthropic_version: "bedrock-2023-05-31", ...fields }) };
    if (!stream) return parse((await client.invokeModel(request)).body).content[0];
    let block;
    let text = "";
    for await (const { chunk } of (await client.invokeModelWithResponseStream(request)).body) {
      const { content_block: start, delta } = parse(chunk.bytes);
      block ??= start;
      text += delta?.text ?? delta?.partial_json ?? "";
    }
    return block.type === "text" ? { ...block, text } : { ...block, input: JSON.parse(text) };
  });

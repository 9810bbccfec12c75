import { GoogleGenAI } from "@google/genai";
import { bash, prompt, schema } from "./tool.mjs";

// Uses Gemini or Vertex, as the environment says.
export async function chat(model, stream) {
  const tools = [{ functionDeclarations: [{ name: "bash", parametersJsonSchema: schema }] }];
  const session = new GoogleGenAI({}).chats.create({ model, config: { tools } });
  for (let message = prompt; ; ) {
    const parts = [];
    const chunks = stream ? await session.sendMessageStream({ message }) : [await session.sendMessage({ message })];
    for await (const chunk of chunks) parts.push(...chunk.candidates[0].content.parts);
    const call = parts[0].functionCall;
    if (!call) return parts.map((part) => part.text).join("");
    message = { functionResponse: { name: call.name, response: { output: bash(call.args) } } };
  }
}

import { bash, prompt, schema } from "./tool.mjs";

// Does the job in Claude's format. ask returns the first block of an answer.
export async function claudeJob(ask) {
  const messages = [{ role: "user", content: prompt }];
  for (;;) {
    const block = await ask({ max_tokens: 100, messages, tools: [{ name: "bash", input_schema: schema }] });
    if (block.type === "text") return block.text;
    const result = { type: "tool_result", tool_use_id: block.id, content: bash(block.input) };
    messages.push({ role: "assistant", content: [block] }, { role: "user", content: [result] });
  }
}

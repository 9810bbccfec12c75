// Apologises for late orders. Run it with: playhead record -- node agent.mjs
import { appendFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { BlockedError, mark, now, random, tool, uuid } from "playhead";

const lookUpOrder = tool(
  "look_up_order",
  async (/** @type {{id: number}} */ { id }) => {
    await sleep(Math.random() * 50); // a real one would ask a database
    return { id, daysLate: Math.ceil(Math.random() * 9) };
  },
  { readOnly: true },
);

const sendEmail = tool("send_email", (/** @type {{to: string, text: string}} */ { to, text }) => {
  console.error(`really sending to ${to}`);
  appendFileSync("outbox.txt", `${to}: ${text}\n`);
  return "sent";
});

const parameters = { type: "object", properties: { to: { type: "string" }, text: { type: "string" } } };
const tools = [{ type: "function", function: { name: "send_email", parameters } }];

/** @param {object[]} messages */
async function askModel(messages) {
  const response = await fetch(`${process.env.OPENAI_BASE_URL ?? "https://api.openai.com/v1"}/chat/completions`, {
    method: "POST",
    headers: { authorization: `Bearer ${process.env.OPENAI_API_KEY}`, "content-type": "application/json" },
    body: JSON.stringify({ model: "gpt-5-mini", messages, tools }),
  });
  if (!response.ok) throw new Error(await response.text());
  return /** @type {any} */ (await response.json()).choices[0].message;
}

const orders = await Promise.all([1182, 1183, 1184].map((id) => lookUpOrder({ id })));
mark("orders read");
const prompt =
  `It is ${now().toISOString()}, and this is ticket ${uuid()}. Apologise to customer@example.com ` +
  `for ${JSON.stringify(orders)}, and offer ${5 + Math.floor(random() * 10)}% off.`;

/** @type {object[]} */
const messages = [{ role: "user", content: prompt }];
let answer;
while ((answer = await askModel(messages)).tool_calls?.length) {
  messages.push(answer);
  for (const call of answer.tool_calls) {
    let content;
    try {
      content = sendEmail(JSON.parse(call.function.arguments));
    } catch (error) {
      if (!(error instanceof BlockedError)) throw error;
      content = error.message;
    }
    messages.push({ role: "tool", tool_call_id: call.id, content });
  }
}
console.log(`${prompt}\n${answer.content}`);

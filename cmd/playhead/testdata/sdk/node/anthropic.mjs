import Anthropic from "@anthropic-ai/sdk";
import { claudeJob } from "./claude.mjs";

const jobWith = (options) => (model, stream) => {
  const { messages } = new Anthropic(options);
  return claudeJob(async (request) => {
    const answer = stream ? messages.stream({ ...request, model }).finalMessage() : messages.create({ ...request, model });
    return (await answer).content[0];
  });
};

export const plain = jobWith({});
export const fixedHost = jobWith({ baseURL: "https://api.anthropic.com" });

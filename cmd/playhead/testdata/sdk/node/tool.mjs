import { execSync } from "node:child_process";

export const prompt = "Run a command.";
export const schema = { type: "object", properties: { command: { type: "string" } } };
export const bash = ({ command }) => execSync(command, { encoding: "utf8" });

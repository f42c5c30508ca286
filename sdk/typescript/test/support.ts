// `tests/clients/test_typescript.py` runs these tests on the packed package, and gives them an empty server.

import { randomUUID } from "node:crypto";
import { Skillrack } from "skillrack";

export const client = new Skillrack();

export function markdown(name: string, body = "Do it well.") {
  return {
    path: "SKILL.md",
    content: `---\nname: ${name}\ndescription: Helps with ${name}.\n---\n\n${body}\n`,
  };
}

export async function newAgent() {
  return { agentId: (await client.agents.create({ name: randomUUID() })).id };
}

export function all<Item, Value>(list: AsyncIterable<Item>, pick: (item: Item) => Value) {
  return Array.fromAsync(list, pick);
}

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { type TestContext, test } from "node:test";
import { AuthenticationError, ConnectionError, PermissionError, Skillrack } from "skillrack";
import { client, markdown, newAgent } from "./support.ts";

const id = { agentId: "ag_any" };

/** A client whose requests end at a proxy, which is mounted under `/rack`. */
async function behindProxy(context: TestContext, answer: RequestListener) {
  const proxy = createServer(answer).listen(0, "127.0.0.1");
  context.after(() => proxy.close());
  await once(proxy, "listening");
  return new Skillrack({ baseUrl: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}/rack/` });
}

test("a refusal names its status, code and field", async () => {
  const expected = { name: "ApiError", status: 400, code: "validation_failed", param: "prompt" };
  await assert.rejects(client.completion({ ...(await newAgent()), prompt: " " }), expected);
});

test("a missing key, a wrong key and a weak key are told apart", async () => {
  assert.throws(() => new Skillrack({ apiKey: "" }), /SKILLRACK_API_KEY/);
  await assert.rejects(new Skillrack({ apiKey: "wrong" }).agents.get(id), AuthenticationError);
  await assert.rejects(
    new Skillrack({ apiKey: process.env.READ_KEY }).skills.create(markdown("no")),
    PermissionError,
  );
});

test("an id cannot lead to another route", async () => {
  const agent = await newAgent();
  const { skills } = client.agent(agent);
  for (const skillId of ["", ".", ".."]) await assert.rejects(skills.delete({ skillId }), TypeError);
  await assert.rejects(skills.delete({ skillId: `../../${agent.agentId}` }), { status: 404 });
  await assert.rejects(client.agent({ agentId: "" }).skills.create(markdown("lost")), /`agentId` is missing/);
});

test("an abort throws its own reason", async () => {
  const reason = new Error("Enough");
  await assert.rejects(client.agents.get(id, { signal: AbortSignal.abort(reason) }), reason);
});

test("a proxy's error page keeps its status", async (context) => {
  const proxied = await behindProxy(context, ({ url }, response) => {
    response.writeHead(url === "/rack/v1/agents/ag_any" ? 502 : 404).end("<h1>Bad Gateway</h1>");
  });
  await assert.rejects(proxied.agents.get(id), { name: "ApiError", status: 502, code: "http_error" });
});

test("a dropped connection and an unreadable answer are connection errors", async (context) => {
  const dropping = await behindProxy(context, ({ socket }) => socket.destroy());
  await assert.rejects(dropping.agents.get(id), ConnectionError);
  const garbling = await behindProxy(context, (_, response) => response.end("<h1>Sign in</h1>"));
  await assert.rejects(garbling.agents.get(id), ConnectionError);
});

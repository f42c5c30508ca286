// Each test is run alone, with the replies that `test_typescript.py` lists under its name.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { ApiError, NotFoundError, type RequestOptions, StreamError } from "skillrack";
import { all, client, markdown, newAgent } from "./support.ts";

const agent = await newAgent();
const ask = (options?: RequestOptions) => client.completion({ ...agent, prompt: "Go" }, options);

/** The server saves an interrupted run a moment after the connection ends. */
async function savedRun(runId: string) {
  for (;;) {
    const run = (await Array.fromAsync(client.runs.list(agent))).find(({ id }) => id === runId);
    if (run) return run;
    await setTimeout(20);
  }
}

test("an answer is read in pieces and whole at once", async () => {
  await client.agent(agent).skills.create(markdown("baking"));
  const result = await ask();
  const [pieces, text] = await Promise.all([Array.fromAsync(result.textStream), result.text]);
  assert.deepEqual([pieces.join(""), text, await result.text], Array(3).fill("Crème brûlée 🍮"));

  const { runId } = result;
  assert.deepEqual(
    (await client.runs.get({ runId })).skillsLoaded.map(({ name }) => name),
    ["baking"],
  );
  assert.deepEqual(await all(client.runs.list({ status: "completed" }), ({ id }) => id), [runId]);
  await client.runs.delete({ runId });
  await assert.rejects(client.runs.get({ runId }), NotFoundError);
});

test("a failure before the answer is an API error", async () => {
  await assert.rejects(ask(), (error) => error instanceof ApiError && error.status === 502);
});

test("a broken stream throws", async () => {
  const result = await ask();
  await assert.rejects(Array.fromAsync(result.textStream), StreamError);
  await assert.rejects(result.text, { name: "StreamError", partialText: "Half", runId: result.runId });
  assert.equal((await savedRun(result.runId)).status, "failed");
});

test("an abort cancels the run", async () => {
  const stop = new AbortController();
  const result = await ask({ signal: stop.signal });
  await assert.rejects(
    async () => {
      for await (const piece of result.textStream) stop.abort(new Error(`Saw ${piece}`));
    },
    { message: "Saw Half" },
  );
  assert.equal((await savedRun(result.runId)).status, "cancelled");
});

test("leaving the loop cancels the run", async () => {
  const result = await ask();
  for await (const piece of result.textStream) if (piece === "Half") break;
  await assert.rejects(result.text, { name: "AbortError" });
  assert.equal((await savedRun(result.runId)).status, "cancelled");
});

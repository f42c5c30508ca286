import assert from "node:assert/strict";
import { test } from "node:test";
import { NotFoundError, Skillrack, StaleError } from "skillrack";
import { all, client, newAgent } from "./support.ts";

const { agents } = client;

test("an update is a version that can be undone", async () => {
  const id = await newAgent();
  await agents.update({ ...id, instructions: "Be brief." }, { ifMatch: 1 });
  await assert.rejects(agents.update({ ...id, instructions: "Ramble." }, { ifMatch: 1 }), StaleError);
  assert.equal((await agents.restoreVersion({ ...id, version: 1 })).instructions, "");
  assert.equal((await agents.getVersion({ ...id, version: 2 })).instructions, "Be brief.");
  assert.deepEqual(await all(agents.listVersions(id), ({ version }) => version), [3, 2, 1]);
});

test("an agent is disabled, enabled and deleted", async () => {
  const id = await newAgent();
  assert.equal((await agents.disable(id)).status, "disabled");
  assert.equal((await agents.enable(id)).status, "active");
  await agents.delete(id);
  await assert.rejects(agents.get(id), NotFoundError);
});

test("pages keep their filter, resume from a cursor, and are fetched only when reached", async () => {
  await newAgent();
  for (const name of "abcde") await agents.create({ name, userId: "pager" });
  let requests = 0;
  const counting = new Skillrack({
    fetch: (...request) => {
      requests++;
      return fetch(...request);
    },
  });
  const filter = { userId: "pager", limit: 2 };
  const list = counting.agents.list(filter);
  const cursor = (await list.pages().next()).value?.nextCursor ?? "";
  assert.equal(requests, 1);
  assert.deepEqual(await all(list, ({ name }) => name), [..."edcba"]);
  assert.equal(requests, 4);
  assert.deepEqual(await all(agents.list({ ...filter, cursor }), ({ name }) => name), [..."cba"]);
});

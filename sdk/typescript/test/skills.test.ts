import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { ConflictError, NotFoundError, StaleError } from "skillrack";
import { all, client, markdown, newAgent } from "./support.ts";

const owners = { project: client.skills, agent: client.agent(await newAgent()).skills };
const BINARY = Uint8Array.from({ length: 256 }, (_, byte) => byte);

for (const [owner, skills] of Object.entries(owners)) {
  const create = async (name: string) => ({ skillId: (await skills.create(markdown(name))).id });

  describe(`the ${owner}'s skills`, () => {
    test("a skill is created, found and deleted", async () => {
      const id = await create("gardening");
      assert.equal((await skills.get(id)).agentId === null, owner === "project");
      assert.equal((await skills.search({ query: "gardening" }))[0]?.id, id.skillId);
      await assert.rejects(create("gardening"), ConflictError);
      await skills.delete(id);
      await assert.rejects(skills.get(id), NotFoundError);
    });

    test("a file keeps its bytes and its awkward name", async () => {
      const file = { ...(await create("files")), path: "assets/café & a+b #1.bin" };
      // A view into a larger buffer, as Node's pooled buffers are.
      const saved = await skills.putFile({ ...file, content: BINARY.subarray(8), executable: true });
      assert.equal(saved.files?.find(({ path }) => path === file.path)?.executable, true);
      assert.deepEqual(await skills.getFile(file), BINARY.slice(8));
      await skills.deleteFile(file);
      await assert.rejects(skills.getFile(file), NotFoundError);
      assert.deepEqual(await skills.getFile({ ...file, revision: 2 }), BINARY.slice(8));
    });

    test("a downloaded archive replaces a skill, and uploads as a new one", async () => {
      const id = await create("archives");
      const { digest } = await skills.get(id);
      await skills.putFile({ ...id, path: "extra.md", content: "More" });
      const file = await skills.download({ ...id, revision: 1 });
      assert.equal((await skills.replace({ ...id, source: { file } })).digest, digest);
      await skills.delete(id);
      assert.equal((await skills.upload({ source: { file, type: "zip" } })).digest, digest);
      await assert.rejects(skills.upload({ source: { file: BINARY } }), { code: "skill_invalid_archive" });
    });

    test("revisions are listed, restored and purged", async () => {
      const id = await create("history");
      await skills.putFile({ ...id, ...markdown("history", "A secret") });
      const restored = await skills.restoreRevision({ ...id, revision: 1 });
      assert.equal(restored.digest, (await skills.getRevision({ ...id, revision: 1 })).digest);
      assert.equal((await skills.purgeRevision({ ...id, revision: 2 })).redactedRuns, 0);
      assert.deepEqual(
        await all(skills.listRevisions({ ...id, limit: 1 }), (skill) => skill.revision),
        [3, 1],
      );
    });

    test("a stale write is refused", async () => {
      const file = { ...(await create("stale")), path: "notes.md" };
      await skills.putFile({ ...file, content: "First" }, { ifMatch: 1 });
      await assert.rejects(skills.putFile({ ...file, content: "Second" }, { ifMatch: 1 }), StaleError);
    });

    test("an idempotency key makes one skill", async () => {
      const once = () => skills.create(markdown("once"), { idempotencyKey: "once" });
      assert.equal((await once()).id, (await once()).id);
    });

    test("each copy succeeds or fails alone", async () => {
      const [id, { agentId }] = [await create("copies"), await newAgent()];
      const results = await skills.copy({ ...id, agentIds: ["ag_missing", agentId] });
      assert.deepEqual(
        results.map(({ status }) => status),
        ["failed", "created"],
      );
      assert.deepEqual(await all(client.agent({ agentId }).skills.list(), ({ name }) => name), ["copies"]);
      assert.equal((await skills.clone({ ...id, name: "clone" })).name, "clone");
    });

    test("an archived skill is listed apart", async () => {
      const id = await create("old");
      await skills.archive(id);
      assert.deepEqual(await all(skills.list({ archived: true }), ({ name }) => name), ["old"]);
      assert.equal((await skills.unarchive(id)).archived, false);
    });
  });
}

// Writes `src/schema.ts` from the OpenAPI document of the binary that `$SKILLRACK` names.
// With `--check` it writes nothing, and fails if the file is stale.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import openapiTypescript, { astToString } from "openapi-typescript";

const TARGET = new URL("../src/schema.ts", import.meta.url);
const HEADER = "// Generated from the service's OpenAPI document by `npm run generate`. Do not edit.\n\n";

async function announcedUrl(log: Readable): Promise<string> {
  const lines = [];
  for await (const line of createInterface(log)) {
    const url = /"url":"(http:[^"]+)"/.exec(line)?.[1];
    if (url) return url;
    lines.push(line);
  }
  throw new Error(`The server ended before it announced a URL\n${lines.join("\n")}`);
}

async function fetchDocument(binary: string, home: string): Promise<string> {
  // An empty home and environment keep the developer's database and settings out of it.
  const place = { cwd: home, env: { HOME: home } };
  const key = execFileSync(binary, ["key", "create"], { ...place, stdio: "pipe" })
    .toString()
    .trim();
  const server = spawn(binary, ["serve", "--listen", "127.0.0.1:0"], place);
  const ended = once(server, "exit");
  try {
    const url = await announcedUrl(server.stderr);
    const response = await fetch(`${url}/openapi.json`, { headers: { Authorization: `Bearer ${key}` } });
    if (!response.ok) throw new Error(`\`/openapi.json\` answered ${response.status}`);
    return await response.text();
  } finally {
    server.kill("SIGKILL");
    await ended;
  }
}

const { SKILLRACK, INIT_CWD = "." } = process.env;
if (!SKILLRACK) throw new Error("Set `SKILLRACK` to the path of the binary");
const home = await mkdtemp(join(tmpdir(), "skillrack-"));
// npm runs scripts in the package's folder, and a relative path means the one where it was typed.
const document = await fetchDocument(resolve(INIT_CWD, SKILLRACK), home).finally(() =>
  rm(home, { recursive: true }),
);
const types = await openapiTypescript(document, { defaultNonNullable: false, emptyObjectsUnknown: true });
const source = HEADER + astToString(types);

if (!process.argv.includes("--check")) {
  await writeFile(TARGET, source);
} else if (source !== (await readFile(TARGET, "utf8"))) {
  console.error("error: `src/schema.ts` is stale\n\nhint: Run `npm run generate` in `sdk/typescript`");
  process.exitCode = 1;
}

// Gives a Vercel AI SDK agent the skills in a local folder, through `skillrack mcp`.
//
//   npm install ai @ai-sdk/mcp @ai-sdk/openai-compatible zod
//   node vercel-ai.ts examples/skills "Write release notes for: dark mode"
//
// It asks a local Ollama, unless `OPENAI_BASE_URL`, `OPENAI_API_KEY` and `MODEL` name another model.

import { createMCPClient } from "@ai-sdk/mcp";
import { StdioMCPTransport } from "@ai-sdk/mcp/mcp-stdio";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { ToolLoopAgent } from "ai";

const [folder, prompt] = process.argv.slice(2);
if (!folder || !prompt) throw new Error("Usage: node vercel-ai.ts FOLDER TASK");

const { OPENAI_BASE_URL = "http://127.0.0.1:11434/v1", OPENAI_API_KEY, MODEL = "qwen3" } = process.env;
const provider = createOpenAICompatible({ name: "model", baseURL: OPENAI_BASE_URL, apiKey: OPENAI_API_KEY });

const skills = await createMCPClient({
  transport: new StdioMCPTransport({ command: "skillrack", args: ["mcp", "--skills", folder] }),
});
try {
  const agent = new ToolLoopAgent({
    model: provider(MODEL),
    // Names and descriptions only. A body arrives when the model calls the `skill` tool.
    instructions: skills.instructions,
    tools: await skills.tools(),
    telemetry: { isEnabled: false },
  });
  const result = await agent.stream({ prompt });
  for await (const text of result.textStream) process.stdout.write(text);
  console.log();
} finally {
  await skills.close();
}

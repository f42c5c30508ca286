import { Agents } from "./agents.js";
import { Completion } from "./completion.js";
import { Http } from "./http.js";
import { Runs } from "./runs.js";
import { Skills } from "./skills.js";
import type { AgentId, Generation, RequestOptions } from "./types.js";

// Only some runtimes have it.
declare const process: { env?: Record<string, string | undefined> } | undefined;

export interface ClientOptions {
  /** The default is `SKILLRACK_API_KEY`. */
  apiKey?: string | undefined;
  /** The server, without `/v1`. The default is `SKILLRACK_SERVER`, or else `http://127.0.0.1:8750`. */
  baseUrl?: string | undefined;
  /** Stands in for the global `fetch`, to add retries, say. */
  fetch?: typeof fetch | undefined;
}

/** A client for the project that its key belongs to. */
export class Skillrack {
  readonly agents: Agents;
  /** The project's skills, which any of its agents may select. */
  readonly skills: Skills;
  readonly runs: Runs;
  readonly #http: Http;

  constructor(options: ClientOptions = {}) {
    const environment = typeof process === "undefined" ? undefined : process.env;
    const apiKey = (options.apiKey ?? environment?.SKILLRACK_API_KEY)?.trim();
    if (!apiKey) throw new TypeError("Pass `apiKey`, or set `SKILLRACK_API_KEY`");
    const baseUrl = options.baseUrl ?? (environment?.SKILLRACK_SERVER || "http://127.0.0.1:8750");
    if (!/^https?:\/\//i.test(baseUrl))
      throw new TypeError("`baseUrl` must begin with `http://` or `https://`");

    this.#http = new Http({ apiKey, baseUrl: baseUrl.replace(/\/+$/, ""), fetch: options.fetch ?? fetch });
    this.agents = new Agents(this.#http);
    this.skills = new Skills(this.#http, "/v1/skills");
    this.runs = new Runs(this.#http);
  }

  /** What belongs to one agent alone. */
  agent({ agentId }: AgentId): { skills: Skills } {
    return { skills: new Skills(this.#http.within({ agentId }), "/v1/agents/{agentId}/skills") };
  }

  /** Asks an agent, and resolves when its answer begins. Aborting `signal` cancels the run. */
  completion(request: AgentId & Generation, options?: RequestOptions): Promise<Completion> {
    return Completion.start(this.#http, request, options);
  }
}

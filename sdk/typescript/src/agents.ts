import type { Http } from "./http.js";
import { List } from "./pages.js";
import type { Agent, AgentChange, AgentId, Paging, Query, RequestOptions, WriteOptions } from "./types.js";

/** The project's agents. */
export class Agents {
  readonly #http: Http;

  constructor(http: Http) {
    this.#http = http;
  }

  list(filter: Query<"get", "/v1/agents"> = {}, options?: RequestOptions): List<Agent> {
    return new List(filter, (query) => this.#http.json("get", "/v1/agents", { ...options, query }));
  }

  /** A new agent sees none of the project's skills until `skills` selects some. */
  create(json: AgentChange & { name: string }, options?: RequestOptions): Promise<Agent> {
    return this.#http.json("post", "/v1/agents", { ...options, json });
  }

  get(ids: AgentId, options?: RequestOptions): Promise<Agent> {
    return this.#http.json("get", "/v1/agents/{agentId}", { ...options, ids });
  }

  /** Changes the given fields, as a new version. */
  update({ agentId, ...json }: AgentId & AgentChange, options?: WriteOptions): Promise<Agent> {
    return this.#http.json("put", "/v1/agents/{agentId}", { ...options, ids: { agentId }, json });
  }

  /** Deletes the agent and its own skills. */
  async delete(ids: AgentId, options?: WriteOptions): Promise<void> {
    await this.#http.send("delete", "/v1/agents/{agentId}", { ...options, ids });
  }

  disable(ids: AgentId, options?: RequestOptions): Promise<Agent> {
    return this.#http.json("post", "/v1/agents/{agentId}/disable", { ...options, ids });
  }

  enable(ids: AgentId, options?: RequestOptions): Promise<Agent> {
    return this.#http.json("post", "/v1/agents/{agentId}/enable", { ...options, ids });
  }

  listVersions({ agentId, ...paging }: AgentId & Paging, options?: RequestOptions): List<Agent> {
    return new List(paging, (query) =>
      this.#http.json("get", "/v1/agents/{agentId}/versions", { ...options, ids: { agentId }, query }),
    );
  }

  getVersion({ agentId, version }: AgentId & { version: number }, options?: RequestOptions): Promise<Agent> {
    const ids = { agentId, number: version };
    return this.#http.json("get", "/v1/agents/{agentId}/versions/{number}", { ...options, ids });
  }

  /** Saves an old version as a new one. Skills keep their present content. */
  restoreVersion(
    { agentId, version }: AgentId & { version: number },
    options?: WriteOptions,
  ): Promise<Agent> {
    const ids = { agentId, number: version };
    return this.#http.json("post", "/v1/agents/{agentId}/versions/{number}/restore", { ...options, ids });
  }
}

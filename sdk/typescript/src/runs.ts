import type { Http } from "./http.js";
import { List } from "./pages.js";
import type { Query, RequestOptions, Run, RunId } from "./types.js";

/** What the project's agents did. */
export class Runs {
  readonly #http: Http;

  constructor(http: Http) {
    this.#http = http;
  }

  list(filter: Query<"get", "/v1/runs"> = {}, options?: RequestOptions): List<Run> {
    return new List(filter, (query) => this.#http.json("get", "/v1/runs", { ...options, query }));
  }

  /** A run with its messages, which lists leave out. */
  get(ids: RunId, options?: RequestOptions): Promise<Run> {
    return this.#http.json("get", "/v1/runs/{runId}", { ...options, ids });
  }

  async delete(ids: RunId, options?: RequestOptions): Promise<void> {
    await this.#http.send("delete", "/v1/runs/{runId}", { ...options, ids });
  }
}

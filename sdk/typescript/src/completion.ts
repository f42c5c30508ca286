import { StreamError } from "./errors.js";
import type { Http } from "./http.js";
import type { AgentId, Generation, RequestOptions } from "./types.js";

/** An answer that is on its way. Read it whole, in pieces, or both. */
export class Completion {
  /** The run, which can be fetched once it has ended. */
  readonly runId: string;
  readonly #reader: ReadableStreamDefaultReader<string>;
  readonly #hangUp: AbortController;
  readonly #signal: AbortSignal;
  readonly #pieces: string[] = [];
  #reading: Promise<boolean> | undefined;

  static async start(
    http: Http,
    { agentId, ...json }: AgentId & Generation,
    options?: RequestOptions,
  ): Promise<Completion> {
    const hangUp = new AbortController();
    const signal = options?.signal ? AbortSignal.any([options.signal, hangUp.signal]) : hangUp.signal;
    const response = await http.send("post", "/v1/agents/{agentId}/generation", {
      ids: { agentId },
      json,
      signal,
    });
    return new Completion(response, hangUp, signal);
  }

  private constructor(response: Response, hangUp: AbortController, signal: AbortSignal) {
    this.runId = response.headers.get("X-Run-Id") ?? "";
    this.#reader = (response.body ?? new Blob().stream()).pipeThrough(new TextDecoderStream()).getReader();
    this.#hangUp = hangUp;
    this.#signal = signal;
  }

  /** The whole answer. It rejects with `StreamError` rather than give half of one. */
  get text(): Promise<string> {
    return this.#whole();
  }

  /** The answer from its start, as it arrives. Leaving the loop early cancels the run. */
  get textStream(): AsyncIterable<string> {
    return this.#stream();
  }

  async #whole(): Promise<string> {
    while (await this.#read());
    return this.#pieces.join("");
  }

  async *#stream(): AsyncGenerator<string, void> {
    try {
      for (let next = 0; next < this.#pieces.length || (await this.#read()); next++) {
        yield this.#pieces[next] as string;
      }
    } finally {
      this.#hangUp.abort();
    }
  }

  /** Adds a piece, unless there are no more. Readers share the promise, and the last one is kept. */
  #read(): Promise<boolean> {
    this.#reading ??= this.#reader.read().then(
      ({ done, value }) => {
        if (done) return false;
        this.#pieces.push(value);
        this.#reading = undefined;
        return true;
      },
      (cause) => {
        this.#signal.throwIfAborted();
        throw new StreamError(this.runId, this.#pieces.join(""), cause);
      },
    );
    return this.#reading;
  }
}

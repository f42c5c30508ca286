import { ConnectionError, errorFrom } from "./errors.js";
import type {
  Bytes,
  CreateOptions,
  Input,
  Method,
  Output,
  Query,
  Route,
  RouteFor,
  WriteOptions,
} from "./types.js";

export interface Connection {
  apiKey: string;
  baseUrl: string;
  fetch: typeof fetch;
}

type Ids = Record<string, string | number>;

interface Request<M extends Method, R extends Route> extends WriteOptions, CreateOptions {
  /** The values of the route's placeholders. */
  ids?: Ids;
  query?: Query<M, R>;
  json?: Input<M, R>;
  body?: Blob | FormData;
}

/** Sends requests whose routes, queries and bodies are checked against the OpenAPI document. */
export class Http {
  readonly #connection: Connection;
  readonly #ids: Ids;

  constructor(connection: Connection, ids: Ids = {}) {
    this.#connection = connection;
    this.#ids = ids;
  }

  /** The same connection, with some placeholders filled for good. */
  within(ids: Ids): Http {
    return new Http(this.#connection, ids);
  }

  /** Gives a successful response, with its body unread. */
  async send<M extends Method, R extends RouteFor<M>>(
    method: M,
    route: R,
    request: Request<M, R>,
  ): Promise<Response> {
    const { apiKey, baseUrl, fetch } = this.#connection;
    const { json, ifMatch, idempotencyKey, signal = null } = request;
    const url = new URL(baseUrl + fill(route, { ...this.#ids, ...request.ids }));
    for (const [name, value] of Object.entries(request.query ?? {})) {
      if (value !== undefined && value !== null) url.searchParams.set(name, String(value));
    }
    const headers = new Headers({ Authorization: `Bearer ${apiKey}` });
    if (json) headers.set("Content-Type", "application/json");
    if (ifMatch !== undefined) headers.set("If-Match", `"${ifMatch}"`);
    if (idempotencyKey !== undefined) headers.set("Idempotency-Key", idempotencyKey);
    const body = json ? JSON.stringify(json) : (request.body ?? null);

    const sending = fetch(url, { method: method.toUpperCase(), headers, body, signal });
    const response = await arrival(sending, `Failed to reach \`${url.origin}\``, request.signal);
    if (!response.ok) throw await errorFrom(response);
    return response;
  }

  async json<M extends Method, R extends RouteFor<M>>(
    method: M,
    route: R,
    request: Request<M, R>,
  ): Promise<Output<M, R>> {
    const response = await this.send(method, route, request);
    return arrival(response.json(), `Failed to read the JSON from \`${route}\``, request.signal);
  }

  async bytes<R extends RouteFor<"get">>(route: R, request: Request<"get", R>): Promise<Uint8Array> {
    const response = await this.send("get", route, request);
    return new Uint8Array(
      await arrival(response.arrayBuffer(), `Failed to read \`${route}\``, request.signal),
    );
  }
}

export function toBlob(content: Bytes | string): Blob {
  return new Blob([content as BlobPart], { type: "application/octet-stream" });
}

function fill(route: string, ids: Ids): string {
  return route.replace(/\{(\w+)\}/g, (_, name: string) => {
    const id = String(ids[name] ?? "");
    // A URL resolves dots even when they are escaped, which would send the request to another route.
    if (/^\.{0,2}$/.test(id)) throw new TypeError(`\`${name}\` is missing, or is not an id`);
    return encodeURIComponent(id);
  });
}

/** Tells the caller's own abort from a failure of the network. */
async function arrival<Value>(
  pending: Promise<Value>,
  failure: string,
  signal?: AbortSignal,
): Promise<Value> {
  try {
    return await pending;
  } catch (cause) {
    signal?.throwIfAborted();
    throw new ConnectionError(failure, { cause });
  }
}

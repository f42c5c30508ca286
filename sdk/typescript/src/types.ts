import type { components, paths } from "./schema.js";

type Schemas = components["schemas"];

export type Agent = Schemas["Agent"];
export type AgentChange = Schemas["AgentChange"];
export type CopyResult = Schemas["CopyResult"];
export type ErrorBody = Schemas["ErrorBody"];
export type Generation = Schemas["Generation"];
export type Match = Schemas["Match"];
export type NewSkill = Schemas["NewSkill"];
export type Purge = Schemas["Purge"];
export type Run = Schemas["Run"];
export type Skill = Schemas["Skill"];

export type Route = keyof paths;
export type Method = "get" | "post" | "put" | "delete";

/** The routes that take a method. */
export type RouteFor<M extends Method> = { [R in Route]: paths[R][M] extends object ? R : never }[Route];

/** The query parameters of a route. */
export type Query<M extends Method, R extends Route> = paths[R][M] extends { parameters: { query?: infer Q } }
  ? NonNullable<Q>
  : never;

type Json<Body> = Body extends { content: { "application/json": infer Value } } ? Value : never;

/** The JSON that a route takes. */
export type Input<M extends Method, R extends Route> = paths[R][M] extends { requestBody: infer Body }
  ? Json<Body>
  : never;

/** The JSON that a route gives when it succeeds. */
export type Output<M extends Method, R extends Route> = paths[R][M] extends { responses: infer Responses }
  ? Json<Responses[keyof Responses & (200 | 201)]>
  : never;

/** Where a list starts, and the size of its pages. */
export type Paging = Pick<Query<"get", "/v1/skills">, "cursor" | "limit">;

export type AgentId = { agentId: string };
export type SkillId = { skillId: string };
export type RunId = { runId: string };

/** A file's content. A Node `Buffer` is a `Uint8Array`. */
export type Bytes = Uint8Array | ArrayBuffer | Blob;

export interface RequestOptions {
  /** Ends the request, which then throws the signal's reason. */
  signal?: AbortSignal | undefined;
}

export interface WriteOptions extends RequestOptions {
  /** The skill's revision or the agent's version. If it has moved on, the write throws `StaleError`. */
  ifMatch?: number | undefined;
}

export interface CreateOptions extends RequestOptions {
  /** Repeating a request with the same key gives the same skill, and makes no other. */
  idempotencyKey?: string | undefined;
}

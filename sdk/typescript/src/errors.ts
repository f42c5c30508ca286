import type { ErrorBody } from "./types.js";

/** Any failure of the service, or of the way to it. */
export class SkillrackError extends Error {
  override name = "SkillrackError";
}

/** The server could not be reached, or its answer could not be read. */
export class ConnectionError extends SkillrackError {
  override name = "ConnectionError";
}

/** An answer broke off after it had begun. If its run failed, the run's `error` says why. */
export class StreamError extends SkillrackError {
  override name = "StreamError";
  readonly runId: string;
  /** What arrived before the break. */
  readonly partialText: string;

  constructor(runId: string, partialText: string, cause: unknown) {
    super(`The answer of the run \`${runId}\` broke off`, { cause });
    this.runId = runId;
    this.partialText = partialText;
  }
}

/** The server answered with a failure. */
export class ApiError extends SkillrackError {
  override name = "ApiError";
  readonly status: number;
  /** Such as `skill_name_conflict`. It is `http_error` if the answer was not the service's own. */
  readonly code: string;
  /** The field at fault. */
  readonly param: string | undefined;
  readonly details: unknown;

  constructor(status: number, body: ErrorBody) {
    super(body.message);
    this.status = status;
    this.code = body.code;
    this.param = body.param ?? undefined;
    this.details = body.details;
  }
}

/** 401: the key is unknown or revoked. */
export class AuthenticationError extends ApiError {
  override name = "AuthenticationError";
}

/** 403: the key's role does not allow it. */
export class PermissionError extends ApiError {
  override name = "PermissionError";
}

/** 404: the key's project has no such thing. */
export class NotFoundError extends ApiError {
  override name = "NotFoundError";
}

/** 409: it clashes with what is there, as a taken name does. */
export class ConflictError extends ApiError {
  override name = "ConflictError";
}

/** 412: it has changed since the revision or version in `ifMatch`. */
export class StaleError extends ApiError {
  override name = "StaleError";
}

const BY_STATUS: Record<number, typeof ApiError> = {
  401: AuthenticationError,
  403: PermissionError,
  404: NotFoundError,
  409: ConflictError,
  412: StaleError,
};

export async function errorFrom(response: Response): Promise<ApiError> {
  const { status } = response;
  // A proxy's error page is not our envelope, and may not be JSON.
  const body = (await response.json().catch(() => undefined))?.error;
  const isOurs = typeof body?.code === "string" && typeof body.message === "string";
  const Kind = BY_STATUS[status] ?? ApiError;
  return new Kind(status, isOurs ? body : { code: "http_error", message: `The server answered ${status}` });
}

export type { Agents } from "./agents.js";
export { type ClientOptions, Skillrack } from "./client.js";
export type { Completion } from "./completion.js";
export {
  ApiError,
  AuthenticationError,
  ConflictError,
  ConnectionError,
  NotFoundError,
  PermissionError,
  SkillrackError,
  StaleError,
  StreamError,
} from "./errors.js";
export type { List, Page } from "./pages.js";
export type { Runs } from "./runs.js";
export type { components, paths } from "./schema.js";
export type { Skills, Upload } from "./skills.js";
export type {
  Agent,
  AgentChange,
  Bytes,
  CopyResult,
  CreateOptions,
  Generation,
  Match,
  NewSkill,
  Purge,
  RequestOptions,
  Run,
  Skill,
  WriteOptions,
} from "./types.js";

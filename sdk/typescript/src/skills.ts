import { type Http, toBlob } from "./http.js";
import { List } from "./pages.js";
import type {
  Bytes,
  CopyResult,
  CreateOptions,
  Match,
  NewSkill,
  Paging,
  Purge,
  Query,
  RequestOptions,
  Skill,
  SkillId,
  WriteOptions,
} from "./types.js";

type Base = "/v1/skills" | "/v1/agents/{agentId}/skills";
type FileId = SkillId & { path: string };
type RevisionId = SkillId & { revision: number };

/** An archive of a skill's folder. */
export interface Upload {
  source: { file: Bytes; type?: "zip" | "tar" | "tar.gz" };
}

/** The project's skills, or one agent's own. Every edit is saved as a revision. */
export class Skills {
  readonly #http: Http;
  readonly #base: Base;

  constructor(http: Http, base: Base) {
    this.#http = http;
    this.#base = base;
  }

  list(filter: Query<"get", Base> = {}, options?: RequestOptions): List<Skill> {
    return new List(filter, (query) => this.#http.json("get", this.#base, { ...options, query }));
  }

  /** Ranks the project's skills, or all that the agent sees. */
  async search(query: Query<"get", `${Base}/search`>, options?: RequestOptions): Promise<Match[]> {
    return (await this.#http.json("get", `${this.#base}/search`, { ...options, query })).data;
  }

  /** Creates a skill from its `SKILL.md`. */
  create(json: NewSkill, options?: CreateOptions): Promise<Skill> {
    return this.#http.json("post", this.#base, { ...options, json });
  }

  /** Creates a skill from an archive, which is checked whole before anything is saved. */
  upload(upload: Upload, options?: CreateOptions): Promise<Skill> {
    return this.#http.json("post", `${this.#base}/upload`, { ...options, body: toForm(upload) });
  }

  /** Replaces every file from an archive, as one revision. */
  replace({ skillId, ...upload }: SkillId & Upload, options?: WriteOptions): Promise<Skill> {
    const request = { ...options, ids: { skillId }, body: toForm(upload) };
    return this.#http.json("put", `${this.#base}/{skillId}/upload`, request);
  }

  /** A skill with the list of its files. */
  get(ids: SkillId, options?: RequestOptions): Promise<Skill> {
    return this.#http.json("get", `${this.#base}/{skillId}`, { ...options, ids });
  }

  /** A zip of the skill's files. */
  download(
    { skillId, ...query }: SkillId & { revision?: number },
    options?: RequestOptions,
  ): Promise<Uint8Array> {
    return this.#http.bytes(`${this.#base}/{skillId}/download`, { ...options, ids: { skillId }, query });
  }

  /** Deletes the skill with all its revisions. */
  async delete(ids: SkillId, options?: WriteOptions): Promise<void> {
    await this.#http.send("delete", `${this.#base}/{skillId}`, { ...options, ids });
  }

  getFile(
    { skillId, ...query }: FileId & { revision?: number },
    options?: RequestOptions,
  ): Promise<Uint8Array> {
    return this.#http.bytes(`${this.#base}/{skillId}/files`, { ...options, ids: { skillId }, query });
  }

  /** Adds or replaces one file. */
  putFile(
    { skillId, content, ...query }: FileId & { content: Bytes | string; executable?: boolean },
    options?: WriteOptions,
  ): Promise<Skill> {
    const request = { ...options, ids: { skillId }, query, body: toBlob(content) };
    return this.#http.json("put", `${this.#base}/{skillId}/files`, request);
  }

  deleteFile({ skillId, ...query }: FileId, options?: WriteOptions): Promise<Skill> {
    return this.#http.json("delete", `${this.#base}/{skillId}/files`, {
      ...options,
      ids: { skillId },
      query,
    });
  }

  /** Gives each agent a copy of its own. One that fails is reported in its result, and does not throw. */
  async copy(
    { skillId, ...json }: SkillId & { agentIds: string[] },
    options?: CreateOptions & WriteOptions,
  ): Promise<CopyResult[]> {
    const request = { ...options, ids: { skillId }, json };
    return (await this.#http.json("post", `${this.#base}/{skillId}/copies`, request)).data;
  }

  /** Copies the skill under a new name, for the same owner. */
  clone(
    { skillId, ...json }: SkillId & { name: string },
    options?: CreateOptions & WriteOptions,
  ): Promise<Skill> {
    return this.#http.json("post", `${this.#base}/{skillId}/clone`, { ...options, ids: { skillId }, json });
  }

  /** Hides the skill from agents and lists. */
  archive(ids: SkillId, options?: WriteOptions): Promise<Skill> {
    return this.#http.json("post", `${this.#base}/{skillId}/archive`, { ...options, ids });
  }

  unarchive(ids: SkillId, options?: WriteOptions): Promise<Skill> {
    return this.#http.json("post", `${this.#base}/{skillId}/unarchive`, { ...options, ids });
  }

  listRevisions({ skillId, ...paging }: SkillId & Paging, options?: RequestOptions): List<Skill> {
    return new List(paging, (query) =>
      this.#http.json("get", `${this.#base}/{skillId}/revisions`, { ...options, ids: { skillId }, query }),
    );
  }

  getRevision({ skillId, revision }: RevisionId, options?: RequestOptions): Promise<Skill> {
    const ids = { skillId, number: revision };
    return this.#http.json("get", `${this.#base}/{skillId}/revisions/{number}`, { ...options, ids });
  }

  /** Saves an old revision's files as a new one. */
  restoreRevision({ skillId, revision }: RevisionId, options?: WriteOptions): Promise<Skill> {
    const ids = { skillId, number: revision };
    return this.#http.json("post", `${this.#base}/{skillId}/revisions/{number}/restore`, { ...options, ids });
  }

  /** Destroys a revision that is neither current nor pinned, and blanks the runs that read it. */
  purgeRevision({ skillId, revision }: RevisionId, options?: RequestOptions): Promise<Purge> {
    const ids = { skillId, number: revision };
    return this.#http.json("delete", `${this.#base}/{skillId}/revisions/{number}`, { ...options, ids });
  }
}

function toForm({ source }: Upload): FormData {
  const form = new FormData();
  if (source.type) form.set("type", source.type);
  form.set("file", toBlob(source.file));
  return form;
}

import type { Paging } from "./types.js";

export interface Page<Item> {
  data: Item[];
  nextCursor?: string | null;
}

/** A list, newest first. Iterating gives every item, and fetches a page only when it is reached. */
export class List<Item> implements AsyncIterable<Item> {
  readonly #start: Paging;
  readonly #fetchPage: (paging: Paging) => Promise<Page<Item>>;

  constructor(start: Paging, fetchPage: (paging: Paging) => Promise<Page<Item>>) {
    this.#start = start;
    this.#fetchPage = fetchPage;
  }

  /** Whole pages. A page's `nextCursor` is the `cursor` that resumes after it. */
  async *pages(): AsyncGenerator<Page<Item>, void> {
    let page = await this.#fetchPage(this.#start);
    yield page;
    while (page.nextCursor) {
      page = await this.#fetchPage({ ...this.#start, cursor: page.nextCursor });
      yield page;
    }
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Item, void> {
    for await (const page of this.pages()) yield* page.data;
  }
}

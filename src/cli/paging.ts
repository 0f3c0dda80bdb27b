interface Page {
  cursor: string | null;
}

type ReadPage<Read extends Page> = (cursor: string | null) => Promise<Read>;

export async function* eachPage<Read extends Page>(read: ReadPage<Read>): AsyncGenerator<Read> {
  let cursor: string | null = null;
  do {
    const page: Read = await read(cursor);
    yield page;
    cursor = page.cursor;
  } while (cursor !== null);
}

/** The output of a paged operation as if it had one page: each of `fields`, a list or a text, is joined. */
export async function wholeOf<Field extends string, Read extends Page & Record<Field, string | unknown[]>>(
  fields: Field[],
  read: ReadPage<Read>,
): Promise<Read> {
  const pages: Read[] = [];
  for await (const page of eachPage(read)) pages.push(page);
  const joined = fields.map((field) => {
    const parts: (string | unknown[])[] = pages.map((page) => page[field]);
    return [field, typeof parts[0] === 'string' ? (parts as string[]).join('') : parts.flat()];
  });
  return { ...pages[0], ...Object.fromEntries(joined), cursor: null };
}

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Holds one folder for each release, named after its commit. `npm run freeze` adds one. */
export const RELEASES_FOLDER = join(import.meta.dirname, '../fixtures');

export const releases = readdirSync(RELEASES_FOLDER).map((commit) => {
  const folder = join(RELEASES_FOLDER, commit);
  const read = (...path: string[]) => readFileSync(join(folder, ...path), 'utf8');
  const filesIn = (subfolder: string) =>
    readdirSync(join(folder, subfolder)).map((name) => ({ name, text: read(subfolder, name) }));
  return { commit, folder, read, filesIn };
});

export const asProgram = ({ name, text }: { name: string; text: string }) => ({
  name,
  language: name.slice(-2),
  code: text,
});

import { readdirSync, readFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import GithubSlugger from 'github-slugger';
import { lexer, walkTokens, type Token } from 'marked';

export interface Block {
  /** `page:line`, for messages. */
  readonly place: string;
  /** `ts` or `js` under any of their names; otherwise as written. */
  readonly language: string;
  /** What follows the language in the opening fence. */
  readonly mark: string;
  readonly code: string;
}

export interface Page {
  readonly blocks: readonly Block[];
  readonly links: readonly string[];
  readonly anchors: ReadonlySet<string>;
}

/** Paths from `root`: the root's pages, all of `docs/`, and each package's, example's and tool's README. */
export function findPages(root: string): string[] {
  const list = (folder: string, recursive = false) =>
    readdirSync(join(root, folder), { recursive, encoding: 'utf8' }).map((name) =>
      join(folder, name),
    );
  const readmes = ['packages', 'examples', 'tools']
    .flatMap((folder) => list(folder))
    .map((folder) => join(folder, 'README.md'))
    .filter((path) => existsSync(join(root, path)));
  return [...list('.'), ...list('docs', true), ...readmes].filter((path) => path.endsWith('.md'));
}

/** Many links lead to the same page, and parsing is the slow part. */
const tokensBySource = new Map<string, Token[]>();

export function readPage(root: string, path: string): Page {
  const source = readFileSync(join(root, path), 'utf8');
  const blocks: Block[] = [];
  const links: string[] = [];
  const anchors = new Set<string>();
  const slugger = new GithubSlugger();
  let cursor = 0;
  const tokens = tokensBySource.get(source) ?? lexer(source);
  tokensBySource.set(source, tokens);
  void walkTokens(tokens, (token) => {
    if (token.type === 'link' || token.type === 'image') links.push(token.href);
    if (token.type === 'heading') anchors.add(slugger.slug(plainText(token)));
    if (token.type === 'code' && token.lang) {
      // Tokens carry no position, but come in the order of the page.
      const fence = `${token.raw.trimStart().split('\n')[0]}\n`;
      cursor = source.indexOf(fence, cursor) + 1;
      const [language = '', ...words] = (token.lang as string).split(/\s+/);
      blocks.push({
        place: `${path}:${source.slice(0, cursor).split('\n').length}`,
        language: shortName(language.toLowerCase()),
        mark: words.join(' '),
        code: token.text,
      });
    }
  });
  return { blocks, links, anchors };
}

function shortName(language: string): string {
  if (/^(typescript|[cm]?ts)$/.test(language)) return 'ts';
  return /^(javascript|[cm]?js)$/.test(language) ? 'js' : language;
}

function plainText(token: Token): string {
  if ('tokens' in token && token.tokens) return token.tokens.map(plainText).join('');
  return 'text' in token && token.type !== 'html' ? token.text : '';
}

/** The relative links of a page that lead to no file, or to no heading in it. */
export function brokenLinks(root: string, path: string): string[] {
  return readPage(root, path).links.filter((link) => {
    if (/^([a-z][a-z\d+.-]*:|\/\/)/i.test(link)) return false;
    const [file = '', anchor] = link.split('#').map(decodeURIComponent);
    const target = file === '' ? path : join(file.startsWith('/') ? '.' : `${path}/..`, file);
    if (target.startsWith('..') || !existsSync(join(root, target))) return true;
    return !!anchor && target.endsWith('.md') && !readPage(root, target).anchors.has(anchor);
  });
}

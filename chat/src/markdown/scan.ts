/** A piece of Markdown source. Only `text` is ordinary Markdown. */
export interface ISpan {
  readonly kind: 'text' | 'code' | 'maths';
  readonly source: string;
}

const WITHIN_PARAGRAPH = String.raw`(?:[^\n]|\n(?![ \t]*\n))`;

const CODE = [
  // A fence, also in a quote or a list. While streaming it may not be closed yet.
  String.raw`^[ \t>]*(?:(?:[-+*]|\d+[.)])[ \t]+)?(?<fence>\x60{3,}(?=[^\x60\n]*$)|~{3,})` +
    String.raw`[^]*?(?:\n[ \t>]*\k<fence>[\x60~]*[ \t]*$|(?![^]))`,
  String.raw`(?<ticks>\x60+)(?!\x60)${WITHIN_PARAGRAPH}*?[^\x60]\k<ticks>(?!\x60)`
];

const MATHS = [
  String.raw`\$\$(?!\x60)${WITHIN_PARAGRAPH}+?\$\$`,
  String.raw`\\\[${WITHIN_PARAGRAPH}+?\\\]`,
  String.raw`\\\(${WITHIN_PARAGRAPH}+?\\\)`,
  String.raw`\\begin\{(?<environment>[a-zA-Z]+\*?)\}[^]*?\\end\{\k<environment>\}`,
  // Prices are not maths: a formula hugs both of its dollars, and no digit follows it.
  String.raw`\$(?![\s$)])(?:\\.|[^\\$\x60\n])*?(?:\\\S|[^\s\\$\x60(*/–-]|[_^][*-])\$(?![\d$])`
];

/** The last two alternatives step over escapes and unmatched backticks. */
const TOKEN = new RegExp(
  `(?<code>${CODE.join('|')})|(?<maths>${MATHS.join('|')})|\\\\[^]|\`+`,
  'gm'
);

/** Finds the code and the maths in Markdown. The spans add up to the source. */
export function scan(markdown: string): ISpan[] {
  const spans: ISpan[] = [];
  let end = 0;
  for (const { groups, index, 0: source } of markdown.matchAll(TOKEN)) {
    if (groups?.code || groups?.maths) {
      spans.push({ kind: 'text', source: markdown.slice(end, index) });
      spans.push({ kind: groups.code ? 'code' : 'maths', source });
      end = index + source.length;
    }
  }
  spans.push({ kind: 'text', source: markdown.slice(end) });
  return spans;
}

/** A blank line, before a line that cannot continue a list or an indented block. */
const BLOCK_BREAK = /\n[ \t]*\n(?=[^\s\d*+-]|\*\*[^\s*])/g;
/** Link definitions and HTML elements reach across blank lines. */
const FAR_REACHING = /^ {0,3}(?:\[[^\]\n]+\]:|<[a-zA-Z!])/m;

/**
 * Cuts Markdown into blocks that render the same apart as together, so that a growing reply
 * costs only its last block.
 */
export function splitBlocks(markdown: string): string[] {
  const prose = scan(markdown)
    .map(({ kind, source }) => (kind === 'text' ? source : source.replace(/\S[^]*/, mask)))
    .join('');
  if (FAR_REACHING.test(prose)) {
    return [markdown];
  }
  const breaks = [...prose.matchAll(BLOCK_BREAK)]
    .map(match => match.index + match[0].length)
    .filter(at => !/^(?:[-+*]|\d+[.)])[ \t]/.test(markdown.slice(at, at + 12)));
  return [0, ...breaks].map((start, index) => markdown.slice(start, breaks[index]));
}

function mask(text: string): string {
  return 'x'.repeat(text.length);
}

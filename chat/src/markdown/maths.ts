import { scan } from './scan';

/** Private-use characters, which no Markdown parser treats specially. */
const OPEN = '\uE000';
const CLOSE = '\uE001';
const PLACEHOLDER = new RegExp(`${OPEN}(\\d+)${CLOSE}`, 'g');

/** TeX that takes a URL or CSS, or redefines commands for the user's notebooks too. */
const OVERREACHING =
  /\\(?:mmlToken|style|class|cssId|href|bbox|fcolorbox|enclose|unicode|require|setOptions|def|let|definecolor|DeclareMathOperator|(?:re)?new(?:command|environment))(?![a-zA-Z])/;
/** A colour is passed on as CSS, so it must be no more than a name or numbers. */
const ODD_COLOUR = /\\(?:text|row|column|cell)?color(?:box)?(?!\s*(?:\[\w+\])?\{[\w#.,! ]*\}|box)/;

export function isSafeTex(tex: string): boolean {
  return !OVERREACHING.test(tex) && !ODD_COLOUR.test(tex);
}

/** Swaps each formula for a placeholder, so that the parser leaves its `_`, `*` and `\` alone. */
export function liftMaths(markdown: string): { text: string; formulas: string[] } {
  const formulas: string[] = [];
  const text = scan(markdown.replaceAll(OPEN, '\uFFFD'))
    .map(({ kind, source }) =>
      kind === 'maths' ? `${OPEN}${formulas.push(source) - 1}${CLOSE}` : source
    )
    .join('');
  return { text, formulas };
}

/**
 * Puts the formulas back, each in an element of its own. Typesetting only those keeps the
 * typesetter from pairing up the other dollar signs.
 */
export function restoreMaths(root: DocumentFragment, formulas: readonly string[]): HTMLElement[] {
  const formula = (index: string) => formulas[Number(index)] ?? '';
  for (const image of root.querySelectorAll('img[alt]')) {
    const alt = image.getAttribute('alt') ?? '';
    image.setAttribute(
      'alt',
      alt.replace(PLACEHOLDER, (_, index: string) => formula(index))
    );
  }
  const texts: Text[] = [];
  for (const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT); walker.nextNode();) {
    texts.push(walker.currentNode as Text);
  }
  const elements: HTMLElement[] = [];
  for (const text of texts.filter(({ data }) => data.includes(OPEN))) {
    const inCode = text.parentElement?.closest('code, pre');
    const parts = text.data.split(PLACEHOLDER).map((part, position) => {
      if (position % 2 === 0) {
        return part;
      }
      const tex = formula(part);
      if (inCode || !isSafeTex(tex)) {
        return tex;
      }
      const element = Object.assign(document.createElement('span'), {
        className: 'ls-maths',
        textContent: tex
      });
      element.dataset.tex = tex;
      elements.push(element);
      return element;
    });
    text.replaceWith(...parts);
  }
  return elements;
}

/** Takes over what an earlier render has typeset, which is slow to do, and returns the rest. */
export function reuseTypeset(formulas: HTMLElement[], earlier: HTMLElement): HTMLElement[] {
  const typeset = earlier.querySelectorAll<HTMLElement>('.ls-maths');
  return formulas.filter((formula, index) => {
    const same = typeset[index];
    if (same && same.dataset.tex === formula.dataset.tex) {
      formula.replaceWith(same);
      return false;
    }
    return true;
  });
}

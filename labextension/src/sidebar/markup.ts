import type { IRenderMimeRegistry } from '@jupyterlab/rendermime';
import type { IMarkup } from '@langstage/chat';

/** Invisible, and enough to make a fence's language unknown to the parser. */
const MARK = '\u2060';

/** The parser, sanitiser and typesetter that the notebook's own Markdown cells use. */
export function labMarkup({
  markdownParser,
  sanitizer,
  latexTypesetter
}: IRenderMimeRegistry): IMarkup {
  return {
    className: 'jp-RenderedHTMLCommon',
    async toHtml(markdown) {
      if (!markdownParser) {
        throw new Error("JupyterLab's Markdown parser is disabled.");
      }
      // Mermaid lays diagrams out in the live page, which fetches any image that they name.
      const inert = markdown.replace(/((?:```|~~~)[^\S\n]*)mermaid/gi, `$1${MARK}mermaid`);
      const html = await markdownParser.render(inert);
      return sanitizer.sanitize(html.replaceAll(`${MARK}mermaid`, 'mermaid'));
    },
    typeset: element => void latexTypesetter?.typeset(element)
  };
}

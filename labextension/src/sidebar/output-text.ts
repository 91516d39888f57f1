import type { IError, IMimeBundle, IOutput } from '@jupyterlab/nbformat';

const MOST_CHARACTERS = 8000;
const TEXT_TYPES = ['text/markdown', 'text/plain', 'text/latex', 'application/json', 'text/html'];
const IMAGE_TYPES = ['image/png', 'image/jpeg'];
// eslint-disable-next-line no-control-regex -- colour codes begin with the escape character
const COLOUR_CODE = /\x1b\[[0-9;]*[a-zA-Z]/g;

/** Outputs as text for the model. A long one keeps its end, where an error says what it is. */
export function outputsText(outputs: IOutput[]): string {
  const text = outputs.map(textOf).join('\n').replace(COLOUR_CODE, '').trim();
  const cut = text.length - MOST_CHARACTERS;
  if (cut <= 0) {
    return text;
  }
  // Half of a surrogate pair is not valid in the JSON that the engine reads.
  const head = text.slice(0, MOST_CHARACTERS / 2).replace(/[\ud800-\udbff]$/, '');
  const end = text.slice(-MOST_CHARACTERS / 2).replace(/^[\udc00-\udfff]/, '');
  return `${head}\n[${cut} characters left out]\n${end}`;
}

export function outputImage(output: IOutput): Blob | null {
  const data = bundleOf(output);
  const type = IMAGE_TYPES.find(each => each in data);
  if (!type) {
    return null;
  }
  const bytes = Uint8Array.from(atob(joined(data[type])), character => character.charCodeAt(0));
  return new Blob([bytes], { type });
}

function textOf(output: IOutput): string {
  if (output.output_type === 'stream') {
    return joined(output.text).trimEnd();
  }
  if (output.output_type === 'error') {
    const { traceback, ename, evalue } = output as IError;
    return traceback.join('\n') || `${ename}: ${evalue}`;
  }
  const data = bundleOf(output);
  const type = TEXT_TYPES.find(each => each in data && !isPlaceholder(data[each]));
  return type ? joined(data[type]) : `[${Object.keys(data).join(', ')}]`;
}

/** IPython's stand-in for an object whose real form is in another type. */
function isPlaceholder(value: unknown): boolean {
  return /^<IPython\.[\w.]+ object>$/.test(joined(value));
}

function bundleOf(output: IOutput): IMimeBundle {
  return (output.data ?? {}) as IMimeBundle;
}

function joined(value: unknown): string {
  if (Array.isArray(value) && value.every(line => typeof line === 'string')) {
    return value.join('');
  }
  return typeof value === 'string' ? value : JSON.stringify(value);
}

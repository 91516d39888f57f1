export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString('en')} ${noun}${amount === 1 ? '' : 's'}`;
}

export function duration(milliseconds: number): string {
  if (milliseconds < 9950) {
    return `${(milliseconds / 1000).toFixed(1)} s`;
  }
  const seconds = Math.round(milliseconds / 1000);
  return seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** Such as 840, 1.2k or 35k. */
export function roughly(amount: number): string {
  return amount.toLocaleString('en', { notation: 'compact' }).replace('K', 'k');
}

/** The time for today, else the date. */
export function timeOrDate(at: number): string {
  const date = new Date(at);
  const now = new Date();
  if (date.toDateString() === now.toDateString()) {
    return date.toLocaleTimeString(undefined, { timeStyle: 'short' });
  }
  const year = date.getFullYear() === now.getFullYear() ? undefined : 'numeric';
  return date.toLocaleDateString(undefined, { day: 'numeric', month: 'short', year });
}

/** Whether it has padded lines of one length in a row, as a printed data frame does. */
export function hasColumns(text: string): boolean {
  const widths = text
    .split('\n')
    .map(line => (/\S {2,}\S|^[│|].*[│|]$/.test(line) ? line.length : 0));
  return widths.some((width, index) => width > 0 && width === widths[index + 1]);
}

/** The last lines of a text, and how many come before them. */
export function tail(text: string, lines: number): { text: string; hidden: number } {
  const all = text.trimEnd().split('\n');
  return { text: all.slice(-lines).join('\n'), hidden: Math.max(0, all.length - lines) };
}

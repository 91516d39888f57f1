/** Replaces the UTF-16 units from `start` up to `end` with `text`. */
interface ISplice {
  start: number;
  end: number;
  text: string;
}

/**
 * Small edits that turn `from` into `to`, so that a cursor in the text between them stays put.
 * The last comes first, which keeps the offsets of the others valid.
 */
export function splices(from: string, to: string): ISplice[] {
  const found: ISplice[] = [];
  const wanted = uniqueLines(to);
  let [fromDone, toDone] = [0, 0];
  const replaceUpTo = (fromEnd: number, toEnd: number) => {
    const [old, text] = [from.slice(fromDone, fromEnd), to.slice(toDone, toEnd)];
    if (old !== text) {
      found.push(trimmed(old, text, fromDone));
    }
  };
  for (const [line, fromOffset] of uniqueLines(from)) {
    const toOffset = wanted.get(line) ?? -1;
    if (toOffset >= toDone) {
      replaceUpTo(fromOffset, toOffset);
      [fromDone, toDone] = [fromOffset + line.length, toOffset + line.length];
    }
  }
  replaceUpTo(from.length, to.length);
  return found.reverse();
}

/** The offset of each line that occurs once, in order. */
function uniqueLines(text: string): Map<string, number> {
  const offsets = new Map<string, number>();
  let offset = 0;
  for (const line of text.split('\n')) {
    offsets.set(line, offsets.has(line) ? -1 : offset);
    offset += line.length + 1;
  }
  return new Map([...offsets].filter(([line, at]) => line && at >= 0));
}

/** Compares by code point, as Yjs destroys a surrogate pair that an edit splits. */
function trimmed(old: string, text: string, offset: number): ISplice {
  const [before, after] = [[...old], [...text]];
  const shared = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shared && before[head] === after[head]) {
    head++;
  }
  while (head + tail < shared && before.at(-1 - tail) === after.at(-1 - tail)) {
    tail++;
  }
  const offsetOf = (count: number) => offset + before.slice(0, count).join('').length;
  return {
    start: offsetOf(head),
    end: offsetOf(before.length - tail),
    text: after.slice(head, after.length - tail).join('')
  };
}

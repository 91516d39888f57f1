import { PathExt } from '@jupyterlab/coreutils';
import type { NotebookPanel } from '@jupyterlab/notebook';
import type { Contents } from '@jupyterlab/services';
import type { Mention } from '@langstage/chat';

const MOST_CELLS = 200;
const MOST_FILES = 50;
/** A search reads no more folders than this. A typed path reaches any other. */
const MOST_FOLDERS = 40;
const LISTING_LIFE_MS = 10_000;
const SKIPPED_FOLDERS = new Set(['node_modules', '__pycache__', 'site-packages', 'venv']);

/** The notebook's cells that have this number, or contain this text. */
export function cellMentions({ context, content }: NotebookPanel, query: string): Mention[] {
  const number = /^(?:cell)?(\d*)$/i.exec(query)?.[1];
  return content.widgets
    .map(({ model }, cell_index) => ({
      path: context.path,
      cell_index,
      source: model.sharedModel.getSource()
    }))
    .filter(({ cell_index, source }) =>
      number === undefined
        ? source.toLowerCase().includes(query.toLowerCase())
        : String(cell_index + 1).startsWith(number)
    )
    .slice(0, MOST_CELLS);
}

/** Finds workspace files by part of their path. Jupyter has no search, so this reads folders. */
export class FileFinder {
  constructor(private readonly _contents: Contents.IManager) {}

  /** Matches in a file's name come first, then those nearer to `folder` and to the root. */
  async find(query: string, folder: string): Promise<Mention[]> {
    // Each `@` looks afresh, as the agent may have just written the file.
    if (query === '') {
      this._listings.clear();
    }
    const typed = query.slice(0, Math.max(0, query.lastIndexOf('/')));
    const starts = [PathExt.join(folder, typed), typed, folder, ''];
    const wanted = query.toLowerCase();
    const position = (path: string) => {
      const index = PathExt.basename(path).toLowerCase().indexOf(wanted);
      return index < 0 ? 2 : Math.min(index, 1);
    };
    return (await this._filesUnder(starts.filter(start => !start.startsWith('..'))))
      .filter(path => path.toLowerCase().includes(wanted))
      .sort((one, other) => position(one) - position(other))
      .slice(0, MOST_FILES)
      .map(path => ({ path }));
  }

  private async _filesUnder(starts: string[]): Promise<string[]> {
    const files: string[] = [];
    const read = new Set<string>();
    for (let level = [...new Set(starts)]; level.length > 0;) {
      level.forEach(folder => read.add(folder));
      const entries = (await Promise.all(level.map(folder => this._list(folder)))).flat();
      entries.forEach(({ type, path }) => type !== 'directory' && files.push(path));
      level = entries
        .filter(
          ({ type, name, path }) =>
            type === 'directory' && !SKIPPED_FOLDERS.has(name) && !read.has(path)
        )
        .map(({ path }) => path)
        .slice(0, MOST_FOLDERS - read.size);
    }
    return files;
  }

  private _list(folder: string): Promise<Contents.IModel[]> {
    let listing = this._listings.get(folder);
    if (!listing) {
      listing = this._contents.get(folder, { type: 'directory', content: true }).then(
        ({ content }) =>
          (content as Contents.IModel[]).sort((a, b) => a.name.localeCompare(b.name)),
        (error: unknown) => {
          // A half-typed or unreadable folder has no matches, but an unreadable root is a fault.
          if (folder === '') {
            throw error;
          }
          return [];
        }
      );
      this._listings.set(folder, listing);
      setTimeout(() => this._listings.delete(folder), LISTING_LIFE_MS);
    }
    return listing;
  }

  private readonly _listings = new Map<string, Promise<Contents.IModel[]>>();
}

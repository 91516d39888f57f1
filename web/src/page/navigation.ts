import { type IPlace, Store } from '@langstage/chat';

import { parentOf } from '../files/paths';
import { fieldsOf, stringOf, unquoted } from '../json';

interface IWhereabouts {
  /** The id of a tab. One that is not shown stands for the first. */
  readonly tab: string;
  /** A narrow screen has room for the chat or a tab, and shows the chat. */
  readonly isChatInFront: boolean;
  /** A wide screen is all the chat's. */
  readonly isPanelShut: boolean;
  readonly folder: string;
  /** A new object for each request, so that asking for a cell twice scrolls twice. */
  readonly file: IPlace | null;
  /** The id of the task that the board has open. */
  readonly task: string | null;
}

export const FILES_TAB = 'files';
export const BOARD_TAB = 'board';

export const NARROW = matchMedia('(max-width: 820px)');

/** Where the user is, apart from the thread. It survives a reload. */
export class Navigation extends Store<IWhereabouts> {
  constructor(storage: Storage | null, key: string) {
    const saved = fieldsOf(unquoted(storage?.getItem(key)));
    const path = stringOf(saved.path);
    super({
      tab: stringOf(saved.tab),
      isChatInFront: true,
      isPanelShut: false,
      folder: stringOf(saved.folder),
      file: path ? { path } : null,
      task: stringOf(saved.task) || null
    });
    this.subscribe(() => {
      const { tab, folder, file, task } = this.state;
      try {
        storage?.setItem(key, JSON.stringify({ tab, folder, path: file?.path, task }));
      } catch (error) {
        console.warn('The open file and task will not survive a reload.', error);
      }
    });
  }

  isInView(tab: string): boolean {
    const { isChatInFront, isPanelShut } = this.state;
    return tab === this.state.tab && !(NARROW.matches ? isChatInFront : isPanelShut);
  }

  showChat(): void {
    this.update({ isChatInFront: true });
  }

  showTab(tab: string): void {
    this.update({ tab, isChatInFront: false, isPanelShut: false });
  }

  togglePanel(): void {
    this.update({ isPanelShut: !this.state.isPanelShut });
  }

  noteTask(task: string | null): void {
    this.update({ task });
  }

  openFolder(folder: string): void {
    this.update({ folder, file: null });
    this.showTab(FILES_TAB);
  }

  openFile(file: IPlace): void {
    this.update({ folder: parentOf(file.path), file: { ...file } });
    this.showTab(FILES_TAB);
  }
}

import type { ILabShell, JupyterFrontEnd } from '@jupyterlab/application';
import { Clipboard } from '@jupyterlab/apputils';
import type { IDocumentManager } from '@jupyterlab/docmanager';
import type { IDefaultFileBrowser } from '@jupyterlab/filebrowser';
import { type INotebookTracker, NotebookPanel } from '@jupyterlab/notebook';
import type { IRenderMimeRegistry } from '@jupyterlab/rendermime';
import type { Context, IHost, IMarkup, IPlace, Mention } from '@langstage/chat';

import { editorOf, focusOf } from './focus';
import { labMarkup } from './markup';
import { cellMentions, FileFinder } from './mentions';
import { CHECK } from './notebook-commands';

interface ILabServices {
  shell: JupyterFrontEnd.IShell;
  commands: JupyterFrontEnd['commands'];
  labShell: ILabShell | null;
  documents: IDocumentManager;
  notebooks: INotebookTracker;
  rendermime: IRenderMimeRegistry;
  browser: IDefaultFileBrowser | null;
}

/** Selections change with every keystroke and mouse move, and their chip need not keep up. */
const CONTEXT_DELAY_MS = 80;

/** JupyterLab as the chat's host. */
export class LabHost implements IHost {
  constructor(private readonly _lab: ILabServices) {
    this.markup = labMarkup(_lab.rendermime);
    this._files = new FileFinder(_lab.documents.services.contents);
  }

  readonly markup: IMarkup;

  context(): Context {
    const { shell, documents, browser } = this._lab;
    const widget = shell.currentWidget;
    return {
      current_directory: browser?.model.path || undefined,
      ...(widget && focusOf(widget, documents.contextForWidget(widget)?.path))
    };
  }

  watchContext(listener: () => void): () => void {
    const { labShell, notebooks, browser, documents } = this._lab;
    const signals = [
      labShell?.currentChanged,
      notebooks.activeCellChanged,
      notebooks.selectionChanged,
      browser?.model.pathChanged,
      documents.services.contents.fileChanged
    ];
    let timer: ReturnType<typeof setTimeout> | undefined;
    const soon = () => {
      clearTimeout(timer);
      timer = setTimeout(listener, CONTEXT_DELAY_MS);
    };
    signals.forEach(signal => signal?.connect(soon));
    document.addEventListener('selectionchange', soon);
    return () => {
      clearTimeout(timer);
      signals.forEach(signal => signal?.disconnect(soon));
      document.removeEventListener('selectionchange', soon);
    };
  }

  async mentions(query: string): Promise<Mention[]> {
    const { shell, browser } = this._lab;
    const widget = shell.currentWidget;
    const cells = widget instanceof NotebookPanel ? cellMentions(widget, query) : [];
    const files = await this._files.find(query, browser?.model.path ?? '');
    // A name finds files before the cells that happen to use them; a number finds its cell.
    return /^(?:cell|cell\d+|\d*)$/i.test(query) ? [...cells, ...files] : [...files, ...cells];
  }

  async reveal({ path, cellId, cellIndex }: IPlace): Promise<void> {
    const { documents } = this._lab;
    // Opening a file that is gone would flash up a tab and then a dialog.
    const { type } = await documents.services.contents
      .get(path, { content: false })
      .catch((cause: unknown) => {
        throw new Error(`${path} cannot be opened. It may have been moved or deleted.`, { cause });
      });
    if (type === 'directory') {
      await this._lab.browser?.model.cd(`/${path}`);
      return;
    }
    const widget = documents.openOrReveal(path);
    if (widget instanceof NotebookPanel && (cellId || typeof cellIndex === 'number')) {
      await Promise.all([widget.context.ready, widget.revealed]);
      const notebook = widget.content;
      const byId = notebook.widgets.findIndex(cell => cell.model.id === cellId);
      // Before format 4.5 a file stores no ids, so they change with each load.
      const idsLast = widget.context.model.nbformatMinor >= 5;
      const index = byId >= 0 || (cellId && idsLast) ? byId : (cellIndex ?? -1);
      if (!notebook.widgets[index]) {
        throw new Error(`That cell is no longer in ${path}.`);
      }
      notebook.deselectAll();
      notebook.activeCellIndex = index;
      await notebook.scrollToItem(index, 'smart');
    }
  }

  async checkNotebook(): Promise<void> {
    await this._lab.commands.execute(CHECK);
  }

  fileUrl(path: string): Promise<string> {
    return this._lab.documents.services.contents.getDownloadUrl(path);
  }

  async copy(text: string): Promise<void> {
    // Pages served over plain HTTP from another machine have no `navigator.clipboard`.
    if (window.isSecureContext) {
      await navigator.clipboard.writeText(text);
    } else {
      Clipboard.copyToSystem(text);
    }
  }

  async insert(code: string): Promise<void> {
    const widget = this._lab.shell.currentWidget;
    const editor = widget && editorOf(widget);
    if (widget instanceof NotebookPanel && widget.model && !widget.model.readOnly) {
      const notebook = widget.content;
      const index = notebook.activeCellIndex + 1;
      // A cell with no output has nothing to distrust, and an untrusted one taints the notebook.
      const cell = { cell_type: 'code', source: code, metadata: { trusted: true } };
      widget.model.sharedModel.insertCell(index, cell);
      notebook.deselectAll();
      notebook.activeCellIndex = index;
      await notebook.scrollToItem(index);
    } else if (editor?.replaceSelection && !editor.getOption('readOnly')) {
      editor.replaceSelection(code);
    } else {
      throw new Error('Open a notebook or a text file that can be edited, then insert again.');
    }
  }

  private readonly _files: FileFinder;
}

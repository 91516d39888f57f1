import { CodeCell } from '@jupyterlab/cells';
import type { INotebookTracker, NotebookPanel } from '@jupyterlab/notebook';
import { type PanelLayout, Widget } from '@lumino/widgets';

import { askAbout, errorIndex } from './cell-questions';
import { chatIcon, type ChatPanel } from './panel';

/** Puts "Fix" and "Explain" under each cell for as long as it shows an error. */
export function showErrorActions(notebooks: INotebookTracker, panel: ChatPanel): void {
  const watched = new WeakSet<CodeCell>();
  const watchNotebook = (notebook: NotebookPanel) => {
    const watchNewCells = () => {
      for (const cell of notebook.content.widgets) {
        if (cell instanceof CodeCell && !watched.has(cell)) {
          watched.add(cell);
          // A cell that has never been scrolled to has no layout to add to yet.
          void cell.ready.then(() => !cell.isDisposed && watchCell(panel, notebook, cell));
        }
      }
    };
    notebook.model?.cells.changed.connect(watchNewCells, notebook);
    watchNewCells();
  };
  notebooks.forEach(watchNotebook);
  notebooks.widgetAdded.connect((_, notebook) => watchNotebook(notebook));
}

function watchCell(panel: ChatPanel, notebook: NotebookPanel, cell: CodeCell): void {
  let bar: Widget | null = null;
  const refresh = () => {
    if (errorIndex(cell) === undefined) {
      bar?.dispose();
      bar = null;
    } else if (!bar) {
      bar = new Widget();
      bar.addClass('ls-error-actions');
      const ask = (question: 'fix' | 'error') => () =>
        void askAbout(panel, question, { notebook, cell, output: errorIndex(cell) });
      const fix = button('Fix', 'Ask LangStage to fix this error', ask('fix'));
      fix.prepend(chatIcon.element({ tag: 'span' }));
      bar.node.append(fix, button('Explain', 'Ask LangStage to explain this error', ask('error')));
      (cell.layout as PanelLayout).addWidget(bar);
    }
  };
  cell.model.outputs.changed.connect(refresh, cell);
  refresh();
}

function button(textContent: string, title: string, onclick: () => void): HTMLButtonElement {
  return Object.assign(document.createElement('button'), {
    type: 'button',
    textContent,
    title,
    onclick
  });
}

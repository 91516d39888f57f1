import type { JupyterFrontEnd } from '@jupyterlab/application';
import type { IDocumentManager } from '@jupyterlab/docmanager';
import { NotebookPanel } from '@jupyterlab/notebook';
import { DockPanel, type Widget } from '@lumino/widgets';

import { isTypingIn, leaveEditMode } from './focus';

/**
 * Opens a notebook and leaves the keyboard where it is. Its tab comes to the front, unless that
 * could cover a document that the user is typing in.
 */
export async function openQuietly(
  path: string,
  documents: IDocumentManager,
  shell: JupyterFrontEnd.IShell
): Promise<void> {
  const inUse = [...shell.widgets('main')].find(widget => isTypingIn(widget.node));
  const existing = documents.findWidget(path);
  const panel = existing ?? documents.open(path, 'default', undefined, { activate: false });
  if (inUse) {
    // JupyterLab 4.0 shows a new tab whatever the options say.
    select(inUse);
  } else if (panel) {
    select(panel);
    // The shell knows its current widget by these events alone, and menus and the chat go by that.
    panel.node.dispatchEvent(new FocusEvent('focus'));
    panel.node.dispatchEvent(new FocusEvent('blur'));
  }
  if (!existing && panel instanceof NotebookPanel) {
    // An empty notebook enters edit mode as it is revealed, and takes the focus a frame later.
    panel.node.inert = true;
    await panel.revealed;
    await new Promise(requestAnimationFrame);
    if (!panel.isDisposed) {
      leaveEditMode(panel);
      panel.node.inert = false;
    }
  }
}

function select(widget: Widget): void {
  if (widget.parent instanceof DockPanel) {
    widget.parent.selectWidget(widget);
  }
}

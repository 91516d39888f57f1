import { Dialog } from '@jupyterlab/apputils';

/**
 * Runs a save or a reload, and hands `onDialog` each dialog that JupyterLab raises for it: an error,
 * or the question about a file that has changed. The dialog is not yet on screen then.
 */
export async function watchingDialogs<T>(
  path: string,
  action: () => Promise<T>,
  onDialog: (dialog: Dialog<unknown>) => void
): Promise<T> {
  const listener = (_: unknown, dialog: Dialog<unknown>) => {
    const isNotice = dialog.node.querySelectorAll('.jp-Dialog-button').length === 1;
    // These follow a response from the server. One that follows a click or a key is the user's.
    if (!window.event && (isNotice || dialog.node.textContent.includes(path))) {
      // It is announced by its constructor, and can be answered only once it has been launched.
      queueMicrotask(() => onDialog(dialog));
    }
  };
  Dialog.tracker.widgetAdded.connect(listener);
  try {
    return await action();
  } finally {
    Dialog.tracker.widgetAdded.disconnect(listener);
  }
}

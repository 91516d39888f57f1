import { MainAreaWidget } from '@jupyterlab/apputils';
import type { CodeEditor } from '@jupyterlab/codeeditor';
import { FileEditor } from '@jupyterlab/fileeditor';
import { NotebookPanel } from '@jupyterlab/notebook';
import type { Context } from '@langstage/chat';
import type { Widget } from '@lumino/widgets';

/** More than the model is shown, and little enough to send and store with every message. */
const SELECTION_START = /^[^]{0,20000}/u;

/** What the user has in front of them in a main-area widget. `path` is its document's, if any. */
export function focusOf(widget: Widget, path: string | undefined): Context {
  const focus: Context = { focused_widget: path ?? nameOf(widget) };
  if (widget instanceof NotebookPanel && widget.content.activeCell) {
    const notebook = widget.content;
    const index = notebook.activeCellIndex;
    const cells = notebook.widgets.filter(cell => notebook.isSelectedOrActive(cell));
    const editor = notebook.activeCell?.editor;
    focus.active_cell = index;
    if (cells.length > 1) {
      focus.selected_text = cells.map(cell => cell.model.sharedModel.getSource()).join('\n\n');
    } else if (editor && selectionIn(editor).text) {
      focus.selected_text = selectionIn(editor).text;
      focus.selection_metadata = `cell_${index}`;
    }
  }
  const editor = editorOf(widget);
  const selection = editor && selectionIn(editor);
  if (selection?.text) {
    const { text, first, last } = selection;
    focus.selected_text = text;
    focus.selection_metadata = first === last ? `line_${first}` : `lines_${first}-${last}`;
  }
  if (focus.selected_text) {
    focus.selected_text = SELECTION_START.exec(focus.selected_text)?.[0];
  }
  return focus;
}

/** The editor of a text file's tab. */
export function editorOf(widget: Widget): CodeEditor.IEditor | null {
  const content: unknown = widget instanceof MainAreaWidget ? widget.content : null;
  return content instanceof FileEditor ? content.editor : null;
}

function nameOf(widget: Widget): string {
  const content = widget instanceof MainAreaWidget ? (widget.content as Widget) : widget;
  if (content.hasClass('jp-Launcher')) {
    return 'JupyterLab Launcher';
  }
  return content.hasClass('jp-Terminal') ? `Terminal: ${widget.title.label}` : widget.title.label;
}

/** The selected text, and its first and last lines counted from 1. */
function selectionIn(editor: CodeEditor.IEditor): { text: string; first: number; last: number } {
  const { start, end } = editor.getSelection();
  const offsets = [editor.getOffsetAt(start), editor.getOffsetAt(end)];
  const [from, to] = [Math.min(...offsets), Math.max(...offsets)];
  const text = from === to ? '' : editor.model.sharedModel.getSource().slice(from, to);
  const first = Math.min(start.line, end.line) + 1;
  return { text, first, last: first + text.replace(/\n$/, '').split('\n').length - 1 };
}

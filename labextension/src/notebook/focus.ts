import type { NotebookPanel } from '@jupyterlab/notebook';

/** Whether the user's keys go into a text field inside `node`. */
export function isTypingIn(node: HTMLElement): boolean {
  const focused = document.activeElement;
  return (
    focused instanceof HTMLElement &&
    node.contains(focused) &&
    (focused.isContentEditable || focused.matches('input, textarea'))
  );
}

/** JupyterLab focuses a notebook whose mode changes, which an inert one does not allow. */
export function leaveEditMode({ node, content }: NotebookPanel): void {
  if (content.mode === 'edit') {
    const wasInert = node.inert;
    node.inert = true;
    content.mode = 'command';
    node.inert = wasInert;
  }
}

/**
 * Takes the keyboard from a cell that is about to go. Left in the notebook, the user's next keys
 * would be typed into a neighbour, or be commands that cut or delete it.
 */
export function releaseCell(panel: NotebookPanel, index: number): void {
  const focused = document.activeElement;
  if (panel.content.activeCellIndex === index) {
    if (focused instanceof HTMLElement && panel.content.node.contains(focused)) {
      focused.blur();
    }
    leaveEditMode(panel);
  }
}

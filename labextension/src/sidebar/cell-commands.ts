import type { JupyterFrontEnd } from '@jupyterlab/application';
import { CodeCell } from '@jupyterlab/cells';
import type { INotebookTracker } from '@jupyterlab/notebook';

import { askAbout, errorIndex, type ISubject } from './cell-questions';
import { chatIcon, type ChatPanel } from './panel';

/** Adds "Fix" and "Explain" for the active cell, and returns their ids. */
export function addCellCommands(
  app: JupyterFrontEnd,
  panel: ChatPanel,
  notebooks: INotebookTracker
): string[] {
  const active = (): ISubject | null => {
    const { currentWidget: notebook, activeCell: cell } = notebooks;
    return notebook && cell && notebook === app.shell.currentWidget ? { notebook, cell } : null;
  };
  const clickedOutput = ({ cell }: ISubject): number | undefined => {
    const node = app.contextMenuHitTest(each => each.classList.contains('jp-OutputArea-child'));
    const widgets = cell instanceof CodeCell ? cell.outputArea.widgets : [];
    const index = widgets.findIndex(widget => node && widget.node.contains(node));
    return index < 0 ? undefined : index;
  };

  const questions = {
    'langstage:explain-cell': { label: 'Explain This Cell', question: 'cell', applies: () => true },
    'langstage:explain-output': {
      label: 'Explain This Output',
      question: 'output',
      applies: ({ cell }: ISubject) => cell instanceof CodeCell && cell.model.outputs.length > 0
    },
    'langstage:fix-error': {
      label: 'Fix This Error',
      question: 'fix',
      applies: ({ cell }: ISubject) => errorIndex(cell) !== undefined
    }
  } as const;

  for (const [id, { label, question, applies }] of Object.entries(questions)) {
    const isEnabled = () => {
      const subject = active();
      return subject !== null && applies(subject);
    };
    app.commands.addCommand(id, {
      label,
      caption: `${label} with LangStage`,
      icon: chatIcon,
      isEnabled,
      isVisible: ({ clicked }) => !clicked || isEnabled(),
      execute: ({ clicked }) => {
        const subject = active();
        if (subject && applies(subject)) {
          const output =
            question === 'fix'
              ? errorIndex(subject.cell)
              : clicked
                ? clickedOutput(subject)
                : undefined;
          return askAbout(panel, question, { ...subject, output });
        }
      }
    });
  }
  return Object.keys(questions);
}

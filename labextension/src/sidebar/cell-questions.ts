import { type Cell, CodeCell } from '@jupyterlab/cells';
import type { NotebookPanel } from '@jupyterlab/notebook';
import type { IOutputModel } from '@jupyterlab/rendermime';
import { encodeImage, type Mention } from '@langstage/chat';

import { outputImage, outputsText } from './output-text';
import type { ChatPanel } from './panel';

const MOST_IMAGES = 4;

const QUESTIONS = {
  cell: 'Explain cell',
  output: 'Explain the output of cell',
  error: 'Explain the error in cell',
  fix: 'Fix the error in cell'
};

export interface ISubject {
  notebook: NotebookPanel;
  cell: Cell;
  /** The index of the one output that is meant. Absent for all of them. */
  output?: number;
}

/** The index of the cell's error among its outputs. */
export function errorIndex(cell: Cell): number | undefined {
  const index = outputsOf(cell).findIndex(({ type }) => type === 'error');
  return index < 0 ? undefined : index;
}

/** Sends a question about a cell, with its source and output as they are on screen. */
export function askAbout(
  panel: ChatPanel,
  question: keyof typeof QUESTIONS,
  { notebook, cell, output }: ISubject
): Promise<void> {
  const { path } = notebook.context;
  const index = notebook.content.widgets.indexOf(cell);
  const outputs = (question === 'cell' ? [] : outputsOf(cell))
    .filter((_, position) => output === undefined || position === output)
    .map(model => model.toJSON());
  const mention: Mention = {
    path,
    cell_index: index,
    source: cell.model.sharedModel.getSource(),
    output: outputsText(outputs) || undefined
  };
  panel.showConversation();
  return panel.session.attempt(async () => {
    const plots = outputs.flatMap(each => outputImage(each) ?? []).slice(0, MOST_IMAGES);
    panel.session.submit({
      message: `${QUESTIONS[question]} ${index + 1}.`,
      context: { focused_widget: path, mentions: [mention] },
      images: await Promise.all(plots.map(encodeImage))
    });
  });
}

function outputsOf(cell: Cell): IOutputModel[] {
  const outputs = cell instanceof CodeCell ? cell.model.outputs : null;
  return outputs ? Array.from({ length: outputs.length }, (_, index) => outputs.get(index)) : [];
}

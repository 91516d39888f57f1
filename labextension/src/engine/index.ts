import type { JupyterFrontEndPlugin } from '@jupyterlab/application';
import { Token } from '@lumino/coreutils';

import { EngineSocket } from './socket';

export { EngineSocket } from './socket';

export const IEngineSocket = new Token<EngineSocket>(
  'langstage-jupyter:IEngineSocket',
  'The connection to the LangStage engine that the sidebar and the notebooks share.'
);

export const enginePlugin: JupyterFrontEndPlugin<EngineSocket> = {
  id: 'langstage-jupyter:engine',
  description: 'Connects the page to the LangStage engine.',
  autoStart: true,
  provides: IEngineSocket,
  activate: app => new EngineSocket(app.serviceManager.serverSettings)
};

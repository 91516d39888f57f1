import { enginePlugin } from './engine';
import { notebookPlugin } from './notebook';
import { sidebarPlugin } from './sidebar';

export default [enginePlugin, notebookPlugin, sidebarPlugin];

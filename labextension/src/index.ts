import { enginePlugin } from './engine';
import { sidebarPlugin } from './sidebar';

export default [enginePlugin, sidebarPlugin];

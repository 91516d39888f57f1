import { enginePlugin } from './engine';

export default [enginePlugin];

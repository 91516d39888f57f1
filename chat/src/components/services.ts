import { createContext, useContext } from 'react';

import type { IRenderServices } from '../markdown/render';
import type { Board } from '../model/board';
import type { ChatSession, ISessionState } from '../model/session';
import { useStorePart } from './useStore';

export interface IServices extends IRenderServices {
  readonly session: ChatSession;
  /** Opens the model picker. A task's thread has none. */
  readonly showModels?: () => void;
  /** Takes messages that are to run in the background. A task's thread has none. */
  readonly board?: Board;
}

export const ServicesContext = createContext<IServices | null>(null);

export function useServices(): IServices {
  const services = useContext(ServicesContext);
  if (!services) {
    throw new Error('Chat components must be inside <Chat>.');
  }
  return services;
}

export function useSession<Part>(select: (state: ISessionState) => Part): Part {
  return useStorePart(useServices().session, select);
}

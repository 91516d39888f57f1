import { Store, type ToPage } from '@langstage/chat';

import { apiUrl } from './http';

type PageMessage =
  | Extract<ToPage, { type: 'events' | 'board' }>
  | { type: 'files'; changes: { event: 'created' | 'modified' | 'deleted'; path: string }[] };

interface IListener {
  onMessage(message: PageMessage): void;
  /** Changes to files went unreported while no socket was open. */
  onOpen?(): void;
  /** The listener is to call `watch` again, with how far it has got. */
  onRetry(): void;
}

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 4000;

/** The socket on which the server tells of one thread, and of changes to files and tasks. */
export class Connection extends Store<{ isLost: boolean }> {
  constructor(private readonly _listener: IListener) {
    super({ isLost: false });
  }

  watch(threadId: string, after: number): void {
    this.close();
    const url = apiUrl('page/socket', { thread_id: threadId, after: String(after) });
    const socket = new WebSocket(url.replace(/^http/, 'ws'));
    socket.onopen = () => this._listener.onOpen?.();
    socket.onmessage = ({ data }: MessageEvent<string>) => {
      // A proxy can accept a connection that the server never gets, so only a message counts.
      this._failures = 0;
      if (this.state.isLost) {
        this.update({ isLost: false });
      }
      this._listener.onMessage(JSON.parse(data) as PageMessage);
    };
    socket.onclose = () => {
      const wait = Math.min(FIRST_RETRY_MS * 2 ** this._failures, LONGEST_RETRY_MS);
      this._retry = setTimeout(() => this._listener.onRetry(), wait);
      // A drop that the first retry mends is not worth a notice.
      this.update({ isLost: ++this._failures > 1 });
    };
    this._socket = socket;
  }

  close(): void {
    clearTimeout(this._retry);
    if (this._socket) {
      Object.assign(this._socket, { onopen: null, onmessage: null, onclose: null }).close();
    }
  }

  private _socket: WebSocket | null = null;
  private _retry: ReturnType<typeof setTimeout> | undefined;
  private _failures = 0;
}

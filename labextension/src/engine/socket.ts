import { URLExt } from '@jupyterlab/coreutils';
import type { ServerConnection } from '@jupyterlab/services';
import type { FromPage, ToPage } from '@langstage/chat';
import { UUID } from '@lumino/coreutils';
import type { IDisposable } from '@lumino/disposable';
import { type ISignal, Signal } from '@lumino/signaling';

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 5000;

/** Tornado drops the connection on a larger message. */
const MAX_MESSAGE_BYTES = 10 * 1024 * 1024;

/** A WebSocket to the engine. It reconnects under the same page id until disposed. */
export class EngineSocket implements IDisposable {
  constructor(private readonly _settings: ServerConnection.ISettings) {
    this._connect();
  }

  get message(): ISignal<this, ToPage> {
    return this._message;
  }

  /** Emitted on each connection. The engine has forgotten what the page told it before. */
  get connected(): ISignal<this, void> {
    return this._connected;
  }

  /** Emitted when the connection drops, and when an attempt to make one fails. */
  get disconnected(): ISignal<this, void> {
    return this._disconnected;
  }

  /** A plugin that starts late has missed the first `connected`, and checks this. */
  get isConnected(): boolean {
    return this._socket?.readyState === WebSocket.OPEN;
  }

  get isDisposed(): boolean {
    return this._socket === null;
  }

  /**
   * Sends a message, or drops it while disconnected: senders repeat their state on `connected`.
   *
   * @throws RangeError if the message is over `MAX_MESSAGE_BYTES`.
   */
  send(message: FromPage): void {
    const text = JSON.stringify(message);
    // A UTF-16 unit takes at most three bytes, so short messages need no measuring.
    if (text.length * 3 > MAX_MESSAGE_BYTES && new Blob([text]).size > MAX_MESSAGE_BYTES) {
      throw new RangeError('This is over the 10 MiB that Jupyter Server takes in one message.');
    }
    if (this.isConnected) {
      this._socket?.send(text);
    }
  }

  /** Hands this socket's listeners a message that came on another. */
  relay(message: ToPage): void {
    this._message.emit(message);
  }

  dispose(): void {
    clearTimeout(this._retry);
    if (this._socket) {
      this._socket.onclose = null;
      this._socket.close();
    }
    this._socket = null;
    Signal.clearData(this);
  }

  private _connect(): void {
    const { wsUrl, token, appendToken } = this._settings;
    const query = new URLSearchParams({ page: this._pageId });
    if (appendToken && token) {
      query.set('token', token);
    }
    const url = `${URLExt.join(wsUrl, 'langstage-jupyter', 'socket')}?${query}`;
    const socket = new this._settings.WebSocket(url);
    socket.onopen = () => this._connected.emit();
    socket.onmessage = (event: MessageEvent<string>) => {
      // The proxy can accept a connection that the engine never gets, so only a message counts.
      this._retryMs = FIRST_RETRY_MS;
      this._message.emit(JSON.parse(event.data) as ToPage);
    };
    socket.onclose = () => {
      this._retry = setTimeout(() => this._connect(), this._retryMs);
      this._retryMs = Math.min(this._retryMs * 2, LONGEST_RETRY_MS);
      this._disconnected.emit();
    };
    this._socket = socket;
  }

  private readonly _pageId = UUID.uuid4();
  private readonly _message = new Signal<this, ToPage>(this);
  private readonly _connected = new Signal<this, void>(this);
  private readonly _disconnected = new Signal<this, void>(this);
  private _socket: WebSocket | null = null;
  private _retry: ReturnType<typeof setTimeout> | undefined;
  private _retryMs = FIRST_RETRY_MS;
}

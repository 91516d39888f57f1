import type {
  ChatRequest,
  Columns,
  Health,
  ModelChoice,
  ResumeRequest,
  Setup,
  TaskDetails,
  ThreadSummary,
  UndoRequest,
  Variable
} from '../protocol';
import type { IEngine } from './engine';

/** How a page reaches the engine. */
export interface ITransport extends Pick<IEngine, 'watch'> {
  /** Rejects, in words fit to show, only if nothing answers. */
  request(route: string, init: RequestInit): Promise<Response>;
  /** The cause and the fix of a refusal that is not the engine's own. */
  explain(response: Response): string;
}

/** The engine's routes over HTTP. */
export class EngineClient implements IEngine {
  constructor(private readonly _transport: ITransport) {}

  health(): Promise<Health> {
    return this._json('health');
  }

  reload(): Promise<void> {
    return this._post('reload', {});
  }

  setup(): Promise<Setup> {
    return this._json('setup');
  }

  choose(choice: ModelChoice): Promise<Setup> {
    return this._json('setup', posting(choice));
  }

  models(choice: ModelChoice): Promise<string[]> {
    return this._json('models', posting(choice));
  }

  variables(path: string): Promise<Variable[]> {
    return this._json(`variables?path=${encodeURIComponent(path)}`);
  }

  send(request: ChatRequest): Promise<void> {
    return this._post('send', request);
  }

  decide(request: ResumeRequest): Promise<void> {
    return this._post('decide', request);
  }

  cancel(threadId: string): Promise<void> {
    return this._post('cancel', { thread_id: threadId });
  }

  undo(request: UndoRequest): Promise<void> {
    return this._post('undo', request);
  }

  threads(): Promise<ThreadSummary[]> {
    return this._json('threads');
  }

  renameThread(threadId: string, title: string): Promise<void> {
    return this._post('threads/rename', { thread_id: threadId, title });
  }

  deleteThread(threadId: string): Promise<void> {
    return this._post('threads/delete', { thread_id: threadId });
  }

  async image(id: string): Promise<Blob> {
    return (await this._request(`image?id=${encodeURIComponent(id)}`)).blob();
  }

  board(limit: number): Promise<Columns> {
    return this._json(`board?limit=${limit}`);
  }

  task(id: string): Promise<TaskDetails> {
    return this._json(`task?id=${encodeURIComponent(id)}`);
  }

  async addTask(request: ChatRequest & { title?: string }): Promise<string> {
    return (await this._json<{ id: string }>('tasks/add', posting(request))).id;
  }

  cancelTask(id: string): Promise<void> {
    return this._post('tasks/cancel', { id });
  }

  retryTask(id: string): Promise<void> {
    return this._post('tasks/retry', { id });
  }

  watch(threadId: string, after: number): void {
    this._transport.watch(threadId, after);
  }

  private async _json<Body>(route: string, init?: RequestInit): Promise<Body> {
    return (await this._request(route, init)).json() as Promise<Body>;
  }

  private async _post(route: string, body: object): Promise<void> {
    await this._request(route, posting(body));
  }

  private async _request(route: string, init: RequestInit = {}): Promise<Response> {
    const response = await this._transport.request(route, init);
    if (!response.ok) {
      const body = (await response.json().catch(() => null)) as { message?: string } | null;
      throw new Error(body?.message || this._transport.explain(response));
    }
    return response;
  }
}

function posting(body: object): RequestInit {
  const headers = { 'Content-Type': 'application/json' };
  return { method: 'POST', headers, body: JSON.stringify(body) };
}

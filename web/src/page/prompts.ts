import { describeError, Store } from '@langstage/chat';

interface IQuestion {
  readonly title: string;
  readonly detail: string;
  /** The label of the button that goes ahead. */
  readonly action: string;
  /** The label of the one that does not. */
  readonly refusal?: string;
}

interface IPromptsState {
  readonly question: (IQuestion & { answer: (agreed: boolean) => void }) | null;
  /** Why the user's last action outside the chat failed. */
  readonly error: string | null;
}

/** What the page asks the user, and what it has to tell them. */
export class Prompts extends Store<IPromptsState> {
  constructor() {
    super({ question: null, error: null });
  }

  /** A question waits for those ahead of it. */
  confirm(question: IQuestion): Promise<boolean> {
    this._asking = this._asking.then(async () => {
      const agreed = await new Promise<boolean>(answer =>
        this.update({ question: { ...question, answer } })
      );
      this.update({ question: null });
      return agreed;
    });
    return this._asking;
  }

  /** Runs something that the user asked for, and shows them why if it fails. */
  readonly attempt = (action: () => Promise<unknown>): void => {
    this.dismissError();
    action().catch((error: unknown) => this.update({ error: describeError(error) }));
  };

  dismissError(): void {
    this.update({ error: null });
  }

  private _asking = Promise.resolve(false);
}

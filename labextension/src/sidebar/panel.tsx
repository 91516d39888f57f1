import type { JupyterFrontEnd } from '@jupyterlab/application';
import { LabIcon, ReactWidget } from '@jupyterlab/ui-components';
import { type Board, Chat, type ChatSession, type IChatHandle, type IHost } from '@langstage/chat';
import { PromiseDelegate } from '@lumino/coreutils';
import { type Message, MessageLoop } from '@lumino/messaging';
import { Widget } from '@lumino/widgets';
import React from 'react';

export const chatIcon = new LabIcon({
  name: 'langstage-jupyter:chat',
  svgstr: `<svg xmlns="http://www.w3.org/2000/svg" width="16" viewBox="0 0 24 24">
    <path class="jp-icon3" fill="#616161" fill-rule="evenodd" d="M5 3h14a3 3 0 0 1 3 3v9a3 3 0 0
      1-3 3h-8l-5 4v-4H5a3 3 0 0 1-3-3V6a3 3 0 0 1 3-3zm7 2.7-1.3 3.5-3.5 1.3 3.5 1.3
      1.3 3.5 1.3-3.5 3.5-1.3-3.5-1.3z"/></svg>`
});

const SHOWN_CLASS = 'ls-mod-chat-shown';

/** The chat as a side panel. */
export class ChatPanel extends ReactWidget {
  constructor(
    private readonly _shell: JupyterFrontEnd.IShell,
    readonly session: ChatSession,
    private readonly _board: Board,
    private readonly _host: IHost
  ) {
    super();
    this.id = 'langstage-chat';
    this.title.icon = chatIcon;
    this.title.caption = 'LangStage';
    this.node.setAttribute('role', 'region');
    this.node.setAttribute('aria-label', 'LangStage');
  }

  get showsTasks(): boolean {
    return this.isVisible && this.node.querySelector('.ls-task-list') !== null;
  }

  /** Brings the conversation into view, with the keyboard in its input. */
  showConversation(): void {
    this._shell.activateById(this.id);
    this._chat.current?.showConversation();
  }

  showThreads(): void {
    this._shell.activateById(this.id);
    this._chat.current?.showThreads();
  }

  showTasks(): void {
    this._shell.activateById(this.id);
    this._chat.current?.showTasks();
  }

  /** Makes room for code and tables once the panel shows. The user can still drag it narrower. */
  async widen(): Promise<void> {
    await this._shown.promise;
    // The shell has no call for a side's width, but keeps one that a minimum has forced.
    for (const isForced of [true, false]) {
      this.toggleClass('ls-mod-widening', isForced);
      MessageLoop.sendMessage(this.parent ?? this, Widget.Msg.FitRequest);
    }
  }

  protected override onAfterShow(message: Message): void {
    super.onAfterShow(message);
    document.body.classList.add(SHOWN_CLASS);
    this._shown.resolve();
  }

  protected override onAfterHide(message: Message): void {
    super.onAfterHide(message);
    document.body.classList.remove(SHOWN_CLASS);
  }

  protected override onActivateRequest(message: Message): void {
    super.onActivateRequest(message);
    this._chat.current?.focus();
  }

  protected render(): JSX.Element {
    return (
      <Chat
        ref={this._chat}
        session={this.session}
        host={this._host}
        board={this._board}
        listsTasks
      />
    );
  }

  private readonly _shown = new PromiseDelegate<void>();
  private readonly _chat = React.createRef<IChatHandle>();
}

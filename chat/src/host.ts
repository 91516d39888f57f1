import type { ComponentType } from 'react';

import type { ISlashCommand } from './model/slash';
import type { Context, Mention, Setup } from './protocol';

/** A file, or a cell of a notebook. */
export interface IPlace {
  path: string;
  cellId?: string | null;
  /** 0-based. Used when there is no `cellId`, or the notebook stores no ids. */
  cellIndex?: number | null;
}

/** How the surrounding page renders Markdown. */
export interface IMarkup {
  /** Sanitised HTML with highlighted code. This must fetch nothing that `markdown` names. */
  toHtml(markdown: string): Promise<string>;
  /** Typesets an attached element whose whole text is one delimited TeX formula. */
  typeset(element: HTMLElement): void;
  /** A class that gives rendered Markdown the page's own look. */
  readonly className: string;
}

/** What an empty thread shows. */
export interface IGreeting {
  readonly markdown: string;
  readonly starters: readonly string[];
}

/** What the chat needs from the page around it. A rejected promise is shown to the user. */
export interface IHost {
  readonly markup: IMarkup;
  /** In place of the name that the engine gives. */
  readonly agentName?: string;
  /** No editor shows the agent's work, so steps show their plots and all about their calls. */
  readonly isStandalone?: boolean;
  readonly slashCommands?: readonly ISlashCommand[];
  /** Draws the inline content that a step's `display` names. */
  readonly Display?: ComponentType<{ id: string }>;
  /** In place of the chat's own, which is about notebooks. */
  greeting?(context: Context, setup: Setup | null): IGreeting;
  /** What the user is looking at now. */
  context(): Context;
  /** Calls `listener` when `context()` may have changed. Returns a function that stops this. */
  watchContext(listener: () => void): () => void;
  /** Files and cells for the text after an `@`, best first. */
  mentions(query: string): Promise<Mention[]>;
  reveal(place: IPlace): Promise<void>;
  /** Asks the user, then has the focused notebook run in a fresh kernel. */
  checkNotebook?(): Promise<void>;
  /** An address for showing a workspace file as an image. */
  fileUrl(path: string): Promise<string>;
  copy(text: string): Promise<void>;
  /** Puts code into the document that the user is working on. */
  insert?(code: string): Promise<void>;
}

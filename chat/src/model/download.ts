import { exportName, toMarkdown } from './export';
import type { ChatSession } from './session';

/** Has the browser save the current thread as a Markdown file. */
export function downloadThread(session: ChatSession): Promise<void> {
  const { threadId, transcript } = session.state;
  return session.attempt(async () => {
    // The transcript is in the page, so it can be saved even when the engine is gone.
    const threads = await session.engine.threads().catch(() => []);
    const title = threads.find(({ id }) => id === threadId)?.title ?? 'Thread';
    const file = new Blob([toMarkdown(title, transcript)], { type: 'text/markdown' });
    const href = URL.createObjectURL(file);
    Object.assign(document.createElement('a'), { href, download: exportName(title) }).click();
    URL.revokeObjectURL(href);
  });
}

import { isComposing, MODES, useStorePart } from '@langstage/chat';
import React, { useState } from 'react';

import { usePage } from '../page/services';

/** A new task takes the mode that the chat is set to. */
export function TaskForm(): JSX.Element {
  const { board, session, prompts } = usePage();
  const mode = useStorePart(session, state => state.mode) ?? undefined;
  const [prompt, setPrompt] = useState('');
  const [title, setTitle] = useState('');
  const [isAdding, setIsAdding] = useState(false);
  const canAdd = prompt.trim() !== '' && !isAdding;

  const add = (event: React.SyntheticEvent) => {
    event.preventDefault();
    if (canAdd) {
      setIsAdding(true);
      prompts.attempt(async () => {
        const request = { message: prompt.trim(), title: title.trim() || undefined, mode };
        await board.add(request).finally(() => setIsAdding(false));
        setPrompt('');
        setTitle('');
      });
    }
  };

  return (
    <form className="web-form web-task-form" aria-label="New task" onSubmit={add}>
      <textarea
        className="ls-field"
        aria-label="Prompt"
        placeholder="Describe a task"
        rows={1}
        dir="auto"
        value={prompt}
        readOnly={isAdding}
        onChange={({ target }) => setPrompt(target.value)}
        onKeyDown={event =>
          event.key === 'Enter' && !event.shiftKey && !isComposing(event) && add(event)
        }
      />
      <input
        className="ls-field"
        aria-label="Title"
        placeholder="Title (optional)"
        dir="auto"
        maxLength={200}
        value={title}
        onChange={({ target }) => setTitle(target.value)}
      />
      <button
        className="ls-button ls-primary"
        title={mode && `In the chat's mode: ${MODES[mode].label}`}
        disabled={!canAdd}
      >
        Add task
      </button>
    </form>
  );
}

import {
  type ITodo,
  lastChecklistUpdate,
  progressOf,
  TodoItems,
  todosOf,
  useStorePart
} from '@langstage/chat';
import React from 'react';

import { Placeholder } from '../page/Placeholder';
import { usePage } from '../page/services';

export function PlanTab(): JSX.Element {
  const { todos, done } = usePlan();
  if (todos.length === 0) {
    return (
      <Placeholder icon="plan" title="No plan yet">
        When the agent breaks a job into steps, they are listed here.
      </Placeholder>
    );
  }
  return (
    <div className="web-scroll web-plan ls-checklist" tabIndex={0}>
      <h2>{progressOf(todos)}</h2>
      <progress aria-label="Steps done" value={done} max={todos.length} />
      <ul aria-label="Steps">
        <TodoItems todos={todos} />
      </ul>
    </div>
  );
}

export function PlanBadge(): JSX.Element | null {
  const { todos, done } = usePlan();
  return todos.length === 0 ? null : <span className="web-badge">{`${done}/${todos.length}`}</span>;
}

function usePlan(): { todos: ITodo[]; done: number } {
  const { session } = usePage();
  const call = useStorePart(session, ({ transcript }) => lastChecklistUpdate(transcript)?.call);
  const todos = (call && todosOf(call)) ?? [];
  return { todos, done: todos.filter(({ status }) => status === 'completed').length };
}

import React, { useEffect } from 'react';

import type { Board } from '../../model/board';
import { count } from '../../model/format';
import { Icon, IconButton } from '../Icon';
import { useServices } from '../services';
import { useStorePart } from '../useStore';
import { TaskBoard } from './TaskBoard';

interface ITaskListProps {
  board: Board;
  onToggle: () => void;
}

/** The board in the chat's own place, for a host that has no other. */
export function TaskList({ board, onToggle }: ITaskListProps): JSX.Element {
  const { host } = useServices();
  useEffect(() => () => board.close(), [board]);
  return (
    <section className="ls-task-list" aria-label="Background tasks">
      <button type="button" className="ls-text-button ls-way-back" autoFocus onClick={onToggle}>
        <Icon name="chat" />
        Back to your chat
      </button>
      <TaskBoard
        board={board}
        host={host}
        empty={
          <p className="ls-remark">
            No tasks yet. Write a message and choose <strong>Run in background</strong>, beside
            Send.
          </p>
        }
      />
    </section>
  );
}

export function TasksButton(props: ITaskListProps & { pressed: boolean }): JSX.Element {
  const reviews = useReviewCount(props.board);
  return (
    <IconButton
      className="ls-icon-button ls-tasks-button"
      icon="board"
      label="Background tasks"
      title={`Background tasks${reviews > 0 ? `: ${count(reviews, 'review')} waiting` : ''}`}
      aria-pressed={props.pressed}
      data-marked={reviews > 0 || undefined}
      onClick={props.onToggle}
    />
  );
}

export function useReviewCount({ columns }: Board): number {
  return useStorePart(columns, ({ value }) => value?.review.count ?? 0);
}

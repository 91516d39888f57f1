import { Icon, isBusy, useStorePart } from '@langstage/chat';
import React from 'react';

import { usePage } from './services';

/** Tells someone who is on another tab that the agent is at work, or needs them. */
export function ChatBadge(): JSX.Element | null {
  const { session } = usePage();
  const activity = useStorePart(session, state =>
    state.transcript.turns.at(-1)?.pending ? 'waiting' : isBusy(state) && 'working'
  );
  return activity ? (
    <span className="web-activity" role="img" aria-label={`The agent is ${activity}`}>
      <Icon name={activity === 'waiting' ? 'alert' : 'running'} />
    </span>
  ) : null;
}

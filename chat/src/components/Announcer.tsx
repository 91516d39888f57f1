import React, { useEffect, useState } from 'react';

import { announcement } from '../model/status';
import { useServices } from './services';

/** Tells screen readers of progress. The log itself is silent, or it would read out each token. */
export function Announcer(): JSX.Element {
  const { session } = useServices();
  const [text, setText] = useState('');

  useEffect(() => {
    let before = session.state;
    return session.subscribe(() => {
      const after = session.state;
      const next =
        before.loading || after.loading ? '' : announcement(before.transcript, after.transcript);
      before = after;
      if (next !== null) {
        setText(next);
      }
    });
  }, [session]);

  return (
    <div className="ls-unseen" role="status">
      {text}
    </div>
  );
}

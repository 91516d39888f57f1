import React, { useState } from 'react';

import { Disclosure } from './Disclosure';
import { Output } from './StepDetails';

/** Words of the engine, not of the agent. */
export function Notice({ text }: { text: string }): JSX.Element {
  return <p className="ls-note ls-turn-note">{text}</p>;
}

export function Traceback({ text }: { text: string }): JSX.Element {
  const [open, setOpen] = useState(false);
  return (
    <div className="ls-traceback">
      <Disclosure label="Traceback" open={open} onToggle={setOpen} />
      {open && <Output text={text} />}
    </div>
  );
}

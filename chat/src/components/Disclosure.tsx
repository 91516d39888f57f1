import React from 'react';

import { Icon } from './Icon';

interface IDisclosureProps {
  label: string;
  open: boolean;
  onToggle: (open: boolean) => void;
}

export function Disclosure({ label, open, onToggle }: IDisclosureProps): JSX.Element {
  return (
    <button
      type="button"
      className="ls-disclosure"
      aria-expanded={open}
      onClick={() => onToggle(!open)}
    >
      {label}
      <Icon name="chevron" />
    </button>
  );
}

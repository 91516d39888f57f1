import React from 'react';

import type { IChip } from '../model/context';
import { Icon, IconButton } from './Icon';
import { useServices } from './services';

interface IChipsProps {
  label: string;
  chips: readonly IChip[];
  /** Absent once the message has been sent. */
  onRemove?: (chip: IChip) => void;
}

export function Chips({ label, chips, onRemove }: IChipsProps): JSX.Element | null {
  const { host, attempt } = useServices();
  if (chips.length === 0) {
    return null;
  }
  return (
    <ul className="ls-chips" aria-label={label}>
      {chips.map(chip => {
        const { place } = chip;
        return (
          <li key={chip.key} className="ls-chip" title={chip.detail}>
            <Icon name={chip.kind} />
            {place && !onRemove ? (
              <button
                type="button"
                className="ls-chip-label"
                onClick={() => attempt(() => host.reveal(place))}
              >
                {chip.label}
              </button>
            ) : (
              <span className="ls-chip-label">{chip.label}</span>
            )}
            {onRemove && (
              <IconButton
                icon="close"
                label={`Remove ${chip.label}`}
                onClick={() => onRemove(chip)}
              />
            )}
          </li>
        );
      })}
    </ul>
  );
}

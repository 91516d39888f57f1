import React, { useState } from 'react';

import { editOf, fieldsOf, type IArgument } from '../model/actions';
import { controlsIn } from '../model/controls';
import { describeError } from '../model/session';
import type { Action, Decision, DecisionKind } from '../protocol';
import { isComposing } from './keys';

export type FormKind = Exclude<DecisionKind, 'approve'>;

const SUBMIT_LABELS = { reject: 'Reject', edit: 'Approve as edited', respond: 'Respond' };
const MOST_ROWS = 12;

interface IDecisionFormProps {
  kind: FormKind;
  action: Action;
  /** A choice of the same kind, to go on from. */
  earlier: Decision | undefined;
  onSubmit: (decision: Decision) => void;
  onCancel: () => void;
}

/** Enter submits, except in code, where it takes Ctrl or Cmd too. Escape cancels. */
export function DecisionForm(props: IDecisionFormProps): JSX.Element {
  const { kind, action, earlier, onSubmit, onCancel } = props;
  const [fields, setFields] = useState(() => initialFields(kind, action, earlier));
  const [error, setError] = useState<string | null>(null);
  const message = fields[0]?.text.trim() ?? '';
  const incomplete = kind === 'respond' && !message;
  const controls = kind === 'edit' ? controlsIn(fields.map(({ text }) => text).join('\n')) : [];
  const first = fields.find(field => field.isCode) ?? fields[0];

  const submit = () => {
    try {
      setError(null);
      if (kind === 'edit') {
        onSubmit(editOf(action, fields));
      } else if (!incomplete) {
        onSubmit(message ? { type: kind, message } : { type: kind });
      }
    } catch (fault) {
      setError(describeError(fault));
    }
  };

  const onKeyDown = (event: React.KeyboardEvent, { isCode }: IArgument) => {
    const { key, shiftKey, ctrlKey, metaKey } = event;
    const submits = key === 'Enter' && (ctrlKey || metaKey || !(isCode || shiftKey));
    if (!isComposing(event) && (submits || key === 'Escape')) {
      event.preventDefault();
      (submits ? submit : onCancel)();
    }
  };

  return (
    <div className="ls-form" data-kind={kind} data-lm-suppress-shortcuts>
      {fields.map(field => (
        <label key={field.name}>
          <span>{field.name}</span>
          <textarea
            aria-label={field.name}
            value={field.text}
            rows={Math.min(MOST_ROWS, field.text.split('\n').length)}
            dir={kind === 'edit' ? 'ltr' : 'auto'}
            spellCheck={kind !== 'edit'}
            autoFocus={field === first}
            onKeyDown={event => onKeyDown(event, field)}
            onChange={({ target }) =>
              setFields(fields.map(old => (old === field ? { ...old, text: target.value } : old)))
            }
          />
        </label>
      ))}
      {controls.length > 0 && (
        <p className="ls-note">
          This holds invisible characters that can change how it reads: {controls.join(' ')}
        </p>
      )}
      {error !== null && (
        <p className="ls-refusal" role="alert">
          {error}
        </p>
      )}
      <div className="ls-choices">
        <button
          type="button"
          className="ls-button ls-primary"
          disabled={incomplete}
          autoFocus={!first}
          onClick={submit}
        >
          {SUBMIT_LABELS[kind]}
        </button>
        <button type="button" className="ls-button" onClick={onCancel}>
          Cancel
        </button>
      </div>
    </div>
  );
}

function initialFields(kind: FormKind, action: Action, earlier?: Decision): IArgument[] {
  if (kind === 'edit') {
    return fieldsOf(earlier?.edited_action?.args ?? action.args);
  }
  const name = kind === 'reject' ? 'Reason (optional)' : 'Your answer';
  return [{ name, text: earlier?.message ?? '', isJson: false, isCode: false }];
}

import React, { useMemo, useState } from 'react';

import { fieldsOf } from '../model/actions';
import { diffLines, type IDiffLine } from '../model/diff';
import { count, duration, hasColumns, tail } from '../model/format';
import { type IStep, outputOf } from '../model/transcript';
import type { Diff, Step } from '../protocol';
import { Arguments } from './Decided';
import { Literal } from './Literal';
import { StoredImage } from './StoredImage';

const OUTPUT_LINES = 12;
const DIFF_LINES = 200;
const STATES = { ok: 'Succeeded', failed: 'Failed', running: 'Running', waiting: 'Not finished' };

/** What a step opens to: its diff, output and plots, or until then what it was called with. */
export function StepDetails({ step: { call, result } }: { step: IStep }): JSX.Element {
  if (!result) {
    return <Output text={`${call.name} ${JSON.stringify(call.args, null, 2)}`} />;
  }
  return (
    <>
      <Result result={result} />
      <Plots step={result.step} />
    </>
  );
}

interface ICallDetailsProps {
  step: IStep;
  state: keyof typeof STATES;
}

/** The whole of a call: its tool, status, duration, arguments and result. */
export function CallDetails({ step: { call, result }, state }: ICallDetailsProps): JSX.Element {
  const fields = fieldsOf(call.args ?? {});
  const took = result?.duration_ms ?? null;
  return (
    <>
      <p className="ls-call-facts">
        <code>
          <Literal text={call.name} />
        </code>
        {` · ${STATES[state]}`}
        {took !== null && ` · ${took < 1000 ? `${took} ms` : duration(took)}`}
      </p>
      {fields.length > 0 && (
        <div role="group" aria-label="Arguments">
          <h4>Arguments</h4>
          <Arguments list={fields} />
        </div>
      )}
      {result && (
        <div role="group" aria-label="Result">
          <h4>Result</h4>
          <Result result={result} />
        </div>
      )}
    </>
  );
}

function Result({ result }: { result: NonNullable<IStep['result']> }): JSX.Element {
  const { diff } = result.step;
  const output = outputOf(result);
  return (
    <>
      {diff?.hunks && <DiffView diff={diff} />}
      {output !== null &&
        (result.ok && hasColumns(output) ? (
          <PrintedTable text={output} />
        ) : (
          <Output text={output} />
        ))}
    </>
  );
}

export function Plots({ step: { images, title } }: { step: Step }): JSX.Element {
  return (
    <>
      {images.map((id, index) => (
        <StoredImage key={index} id={id} alt={`Plot from: ${title}`} />
      ))}
    </>
  );
}

export function Output({ text }: { text: string }): JSX.Element {
  const [whole, setWhole] = useState(false);
  const shown = tail(text, whole ? Infinity : OUTPUT_LINES);
  return (
    <div className="ls-box">
      {shown.hidden > 0 && (
        <button type="button" className="ls-text-button" onClick={() => setWhole(true)}>
          Show {count(shown.hidden, 'earlier line')}
        </button>
      )}
      <pre className="ls-output" tabIndex={0}>
        <span>
          <Literal text={shown.text} />
        </span>
      </pre>
    </div>
  );
}

/** A table is read from its head, and wrapping would shuffle its columns. */
function PrintedTable({ text }: { text: string }): JSX.Element {
  return (
    <div className="ls-box">
      <pre className="ls-printed-table" tabIndex={0}>
        <Literal text={text.trimEnd()} />
      </pre>
    </div>
  );
}

export function DiffView({ diff }: { diff: Diff }): JSX.Element {
  const [whole, setWhole] = useState(false);
  const lines = useMemo(() => diffLines(diff.hunks), [diff]);
  const shown = whole ? lines : lines.slice(0, DIFF_LINES);
  return (
    <div className="ls-box">
      <pre className="ls-diff" tabIndex={0}>
        {shown.map((line, index) => (
          <DiffLine key={index} {...line} />
        ))}
      </pre>
      {shown.length < lines.length && (
        <button type="button" className="ls-text-button" onClick={() => setWhole(true)}>
          Show {count(lines.length - shown.length, 'more line')}
        </button>
      )}
    </div>
  );
}

function DiffLine({ sign, before, changed, after }: IDiffLine): JSX.Element {
  if (sign === '@' || sign === '\\') {
    return (
      <span className="ls-muted">
        <Literal text={sign + before} />
      </span>
    );
  }
  const Line = sign === '+' ? 'ins' : sign === '-' ? 'del' : 'span';
  return (
    <Line>
      <span className="ls-sign">{sign}</span>
      <Literal text={before} />
      {changed && (
        <mark>
          <Literal text={changed} />
        </mark>
      )}
      <Literal text={after} />
    </Line>
  );
}

import React, { memo, useEffect, useMemo, useRef } from 'react';

import { renderInto } from '../markdown/render';
import { splitBlocks } from '../markdown/scan';
import { useServices } from './services';

const SHORTEST_REST_MS = 50;
const LONGEST_REST_MS = 1000;
/** Resting this many times as long as a render took leaves most of the time for typing. */
const REST_FACTOR = 4;

export function Markdown({ source }: { source: string }): JSX.Element {
  const blocks = useMemo(() => splitBlocks(source), [source]);
  return (
    <>
      {blocks.map((block, index) => (
        <Block key={index} source={block} />
      ))}
    </>
  );
}

const Block = memo(function Block({ source }: { source: string }) {
  const services = useServices();
  const element = useRef<HTMLDivElement>(null);
  const rested = useRef(Promise.resolve());

  useEffect(() => {
    let superseded = false;
    rested.current = rested.current.then(async () => {
      const target = element.current;
      if (superseded || !target) {
        return;
      }
      const began = performance.now();
      await renderInto(target, source, services).catch((error: unknown) => {
        console.error('A reply could not be rendered as Markdown.', error);
        target.textContent = source;
      });
      const rest = Math.max(SHORTEST_REST_MS, (performance.now() - began) * REST_FACTOR);
      await new Promise(resolve => setTimeout(resolve, Math.min(rest, LONGEST_REST_MS)));
    });
    return () => {
      superseded = true;
    };
  }, [source, services]);

  return <div ref={element} className={`ls-markdown ${services.host.markup.className}`} />;
});

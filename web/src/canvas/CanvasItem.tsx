import { baseName, IconButton } from '@langstage/chat';
import React from 'react';

import { stringOf, textOf } from '../json';
import { Diagram } from '../render/Diagram';
import { Figure } from '../render/Figure';
import { Frame } from '../render/Frame';
import { Guard } from '../render/Guard';
import { imageUrl } from '../render/media';
import { Picture } from '../render/Picture';
import { Prose } from '../render/Prose';
import { HtmlTable } from '../render/Table';
import { canvasAssetUrl, type ICanvasItem } from '../server/canvas';

const KINDS = new Map([
  ['dataframe', 'table'],
  ['html', 'HTML'],
  ['image', 'image'],
  ['matplotlib', 'image'],
  ['mermaid', 'diagram'],
  ['plotly', 'chart']
]);

interface ICanvasItemProps {
  item: ICanvasItem;
  onDelete: () => void;
}

export function CanvasItem({ item, onDelete }: ICanvasItemProps): JSX.Element {
  const isSection = item.type === 'section';
  const level = Math.min(Math.max(item.level ?? 1, 1), 6);
  return (
    <article className={isSection ? 'web-section' : 'web-item'} data-type={item.type}>
      {isSection ? (
        // The page's title is its heading of level 1.
        <div role="heading" aria-level={Math.min(level + 1, 6)} data-level={level} dir="auto">
          {titleOf(item)}
        </div>
      ) : (
        <>
          {item.title && <h3 dir="auto">{item.title}</h3>}
          {item.lead && <Prose source={item.lead} />}
          <Guard>
            <Body item={item} />
          </Guard>
        </>
      )}
      {item.note && <Prose source={item.note} />}
      <IconButton icon="trash" label={`Delete ${nameOf(item)}`} title="Delete" onClick={onDelete} />
    </article>
  );
}

export function nameOf(item: ICanvasItem): string {
  const title = titleOf(item);
  return title ? `“${title}”` : `this ${KINDS.get(item.type) ?? 'text'}`;
}

function titleOf({ type, data, title }: ICanvasItem): string {
  return (type === 'section' && textOf(data)) || (title ?? '');
}

function Body({ item: { type, title, data, file, html } }: { item: ICanvasItem }): JSX.Element {
  switch (type) {
    case 'mermaid':
      return <Diagram source={textOf(data)} title={title || 'Diagram'} />;
    case 'dataframe':
      return <HtmlTable html={html ?? stringOf(data)} />;
    case 'image':
    case 'matplotlib': {
      const url = imageUrl(stringOf(data)) ?? (file ? canvasAssetUrl(baseName(file)) : null);
      return <Picture url={url} alt={title || 'Image'} />;
    }
    case 'plotly':
      return <Figure figure={data} title={title || 'Chart'} />;
    case 'html':
      return <Frame content={{ kind: 'html', source: textOf(data) }} title={title || 'HTML'} />;
    default:
      return <Prose source={textOf(data)} />;
  }
}

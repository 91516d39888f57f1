import { apiUrl, getJson, request } from './http';

/** People edit the canvas's file by hand, so a payload may be missing or of any shape. */
export interface ICanvasItem {
  id: string;
  type: string;
  title?: string | null;
  data?: unknown;
  level?: number | null;
  file?: string | null;
  html?: string | null;
  /** Markdown that stands before a fence. */
  lead?: string;
  /** Markdown that stands after a heading, an image or a fence. */
  note?: string;
}

export const CANVAS_FOLDER = '.canvas';

export function listCanvas(): Promise<ICanvasItem[]> {
  return getJson('canvas/items');
}

export async function deleteCanvasItem(id: string): Promise<void> {
  await request(apiUrl(`canvas/items/${encodeURIComponent(id)}`), 'DELETE');
}

export async function clearCanvas(): Promise<void> {
  await request(apiUrl('canvas/items'), 'DELETE');
}

export async function exportCanvas(): Promise<string> {
  return (await getJson<{ content: string }>('canvas/export')).content;
}

export function canvasAssetUrl(file: string): string {
  return apiUrl(`canvas/assets/${encodeURIComponent(file)}`);
}

import type { Attachment } from '../protocol';

const ACCEPTED_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'];
const LARGEST_UNCHANGED_BYTES = 1_000_000;
/** Providers scale larger images down to about this, so more pixels only cost time. */
const LONGEST_SIDE = 1568;

export function dataUrl({ mime, base64 }: Attachment): string {
  return `data:${mime};base64,${base64}`;
}

/** Makes an attachment of any image that the browser can decode, scaled down if it is large. */
export async function encodeImage(image: Blob): Promise<Attachment> {
  const bitmap = await createImageBitmap(image).catch((cause: unknown) => {
    throw new Error('That image cannot be read. Use a PNG, JPEG, GIF or WebP file.', { cause });
  });
  const scale = Math.min(1, LONGEST_SIDE / Math.max(bitmap.width, bitmap.height));
  const fits = scale === 1 && image.size <= LARGEST_UNCHANGED_BYTES;
  const url =
    fits && ACCEPTED_TYPES.includes(image.type) ? await read(image) : redraw(bitmap, scale);
  bitmap.close();
  const [head = '', base64 = ''] = url.split(';base64,');
  return { mime: head.slice('data:'.length), base64 };
}

function redraw(bitmap: ImageBitmap, scale: number): string {
  const canvas = document.createElement('canvas');
  canvas.width = Math.ceil(bitmap.width * scale);
  canvas.height = Math.ceil(bitmap.height * scale);
  const pen = canvas.getContext('2d');
  if (!pen) {
    throw new Error('This browser cannot resize images. Use a smaller one.');
  }
  // JPEG would turn a plot's transparent background black.
  pen.fillStyle = 'white';
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  const png = canvas.toDataURL('image/png');
  return png.length <= LARGEST_UNCHANGED_BYTES ? png : canvas.toDataURL('image/jpeg', 0.85);
}

function read(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(new Error('That image cannot be read.', { cause: reader.error }));
    reader.readAsDataURL(blob);
  });
}

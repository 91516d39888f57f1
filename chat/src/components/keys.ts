import type { KeyboardEvent } from 'react';

/** Safari ends a composition before its Enter arrives, and marks that Enter only by this code. */
const IME_KEY_CODE = 229;

/** Whether the key belongs to an input method, as the Enter that picks a Japanese word does. */
export function isComposing({ nativeEvent }: KeyboardEvent): boolean {
  return nativeEvent.isComposing || nativeEvent.keyCode === IME_KEY_CODE;
}

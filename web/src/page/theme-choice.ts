// `first-paint` bundles this file, and so it imports nothing.

const THEMES = ['auto', 'light', 'dark'] as const;
export type ThemeChoice = (typeof THEMES)[number];

export const SYSTEM_IS_DARK = matchMedia('(prefers-color-scheme: dark)');

/** A choice holds only under the configured theme that it was made over. */
const keyOver = (configured: string) => `langstage:theme:over-${configured}`;

export function recallTheme(configured: string): ThemeChoice {
  let wanted = configured;
  try {
    wanted = localStorage.getItem(keyOver(configured)) ?? configured;
  } catch (error) {
    console.warn('A chosen theme cannot be recalled.', error);
  }
  return THEMES.find(theme => theme === wanted) ?? 'auto';
}

export function rememberTheme(choice: ThemeChoice, configured: string): void {
  try {
    localStorage.setItem(keyOver(configured), choice);
  } catch (error) {
    console.warn('The theme will not survive a reload.', error);
  }
}

/** Returns whether the page is now dark. */
export function applyTheme(choice: ThemeChoice): boolean {
  const isDark = choice === 'auto' ? SYSTEM_IS_DARK.matches : choice === 'dark';
  return document.documentElement.classList.toggle('dark', isDark);
}

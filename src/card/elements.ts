// All text enters the card through these functions, and never as markup.
import { escapeControls } from '../core/base/text/terminal.js';

export function part(selector: string): HTMLElement {
  return document.querySelector(selector) as HTMLElement;
}

/** An unchanged text is left alone, so that a screen reader does not repeat it at every refresh. */
export function setText(selector: string, text: string): void {
  const [element, shown] = [part(selector), escapeControls(text)];
  if (element.textContent !== shown) element.textContent = shown;
}

export function textElement(tag: 'li' | 'span', text: string, className = ''): HTMLElement {
  return Object.assign(document.createElement(tag), { className, textContent: escapeControls(text) });
}

import type { ComponentChildren } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';

interface ChoiceProps<T> {
  label: string;
  options: [value: T, text: string][];
  value: T;
  onChange: (value: T) => void;
  look?: 'tabs' | 'segments';
}

/** Radio buttons underneath, which gives it the arrow keys. */
export function Choice<T>({ label, options, value, onChange, look = 'segments' }: ChoiceProps<T>) {
  const name = useId();
  return (
    <div class={`choice ${look}`} role="radiogroup" aria-label={label}>
      {options.map(([option, text]) => (
        <label key={text}>
          <input
            type="radio"
            name={name}
            checked={option === value}
            onChange={() => onChange(option)}
          />
          <span>{text}</span>
        </label>
      ))}
    </div>
  );
}

interface ToggleProps {
  text: string;
  on: boolean;
  onChange: (on: boolean) => void;
}

export const Toggle = ({ text, on, onChange }: ToggleProps) => (
  <label>
    <input type="checkbox" checked={on} onChange={() => onChange(!on)} />
    {text}
  </label>
);

interface ConfirmedProps {
  /** On the button, and on the one that confirms. */
  verb: string;
  question: string;
  /** Under the question. */
  children?: ComponentChildren;
  disabled?: boolean;
  onConfirm: () => void;
}

/** A button for what cannot be undone. */
export function Confirmed({ verb, question, children, disabled, onConfirm }: ConfirmedProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  return (
    <>
      <button class="danger" disabled={disabled} onClick={() => dialog.current!.showModal()}>
        {verb}
      </button>
      <dialog ref={dialog} aria-label={question}>
        <p>{question}</p>
        {children}
        <form method="dialog" class="row">
          <button>Keep</button>
          <button class="danger" onClick={onConfirm}>
            {verb}
          </button>
        </form>
      </dialog>
    </>
  );
}

/** Gives its children the width that they have, in pixels. */
export function Measured({ children }: { children: (width: number) => ComponentChildren }) {
  const box = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => setWidth(contentRect.width));
    observer.observe(box.current!);
    return () => observer.disconnect();
  }, []);
  return (
    <div ref={box} class="measured">
      {width > 0 && children(width)}
    </div>
  );
}

/** Small controls that several panels use. */
import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useId, useRef } from "preact/hooks";
import { Icon, type IconName } from "./Icon.tsx";

interface IconButtonProps {
  icon: IconName;
  label: string;
  onClick(): void;
  /** The tooltip; by default `label`. */
  title?: string;
  disabled?: boolean;
  class?: string;
}

export function IconButton({ icon, label, title = label, onClick, disabled, class: kind = "quiet" }: IconButtonProps) {
  return (
    <button
      type="button"
      class={`square ${kind}`}
      aria-label={label}
      title={title}
      disabled={disabled}
      onClick={onClick}
    >
      <Icon name={icon} />
    </button>
  );
}

interface FileButtonProps {
  onFiles(files: File[]): void;
  children: ComponentChildren;
  accept?: string;
  multiple?: boolean;
  disabled?: boolean;
  class?: string;
}

export function FileButton({ onFiles, children, accept, multiple, disabled, class: kind }: FileButtonProps) {
  const input = useRef<HTMLInputElement>(null);
  const handleChange = () => {
    const files = [...input.current!.files!];
    // Otherwise choosing the same file again would fire no event.
    input.current!.value = "";
    if (files.length > 0) onFiles(files);
  };
  return (
    <>
      <button type="button" class={kind} disabled={disabled} onClick={() => input.current!.click()}>
        {children}
      </button>
      <input ref={input} type="file" hidden accept={accept} multiple={multiple} onChange={handleChange} />
    </>
  );
}

interface CheckboxProps {
  label: string;
  title?: string;
  checked: boolean;
  onChange(checked: boolean): void;
}

export function Checkbox({ label, title, checked, onChange }: CheckboxProps) {
  return (
    <label class="row checkbox" title={title}>
      <input type="checkbox" checked={checked} onChange={(event) => onChange(event.currentTarget.checked)} />
      {label}
    </label>
  );
}

interface ActionProps {
  children: ComponentChildren;
  onClick(): void;
  title?: string;
  disabled?: boolean;
}

/** A button that looks like a link. */
export function Action({ children, ...attributes }: ActionProps) {
  return (
    <button type="button" class="quiet link" {...attributes}>
      {children}
    </button>
  );
}

interface ChoiceProps<Value> {
  label: string;
  options: readonly (readonly [Value, string])[];
  value: Value;
  onChange(value: Value): void;
}

/** A radio group rendered as a segmented control. */
export function Choice<Value extends string>({ label, options, value, onChange }: ChoiceProps<Value>) {
  const name = useId();
  return (
    <fieldset class="choice" aria-label={label}>
      {options.map(([option, text]) => (
        <label key={option}>
          <input type="radio" name={name} checked={option === value} onChange={() => onChange(option)} />
          {text}
        </label>
      ))}
    </fieldset>
  );
}

interface SliderProps {
  label: string;
  hint: string;
  range: { min: number; max: number; step: number };
  value: number;
  format(value: number): string;
  /** Called when the thumb is released. */
  onChange(value: number): void;
}

export function Slider({ label, hint, range, value, format, onChange }: SliderProps) {
  const dragged = useSignal<number | null>(null);
  const displayedValue = dragged.value ?? value;
  return (
    <label class="slider" title={hint}>
      <span>{label}</span>
      <input
        type="range"
        {...range}
        value={displayedValue}
        aria-label={label}
        aria-valuetext={format(displayedValue)}
        onInput={(event) => (dragged.value = event.currentTarget.valueAsNumber)}
        onChange={(event) => {
          onChange(event.currentTarget.valueAsNumber);
          dragged.value = null;
        }}
      />
      <span class="figure">{format(displayedValue)}</span>
    </label>
  );
}

interface NameFieldProps {
  label: string;
  suggestions?: readonly string[];
  defaultValue?: string;
  placeholder?: string;
  required?: boolean;
}

/** The form's field `name`. */
export function NameField({ label, suggestions = [], ...attributes }: NameFieldProps) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <input id={id} type="text" name="name" list={`${id}-list`} autocomplete="off" {...attributes} />
      <datalist id={`${id}-list`}>
        {suggestions.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </div>
  );
}

/** Line icons on a 20 × 20 grid. */
const PATHS = {
  play: "M6.5 4.5v11l9-5.5z",
  pause: "M6 4.5h1.5v11H6zM12.5 4.5H14v11h-1.5z",
  previous: "M5 5v10M15 5l-7 5 7 5z",
  next: "M15 5v10M5 5l7 5-7 5z",
  undo: "M7 4L3.5 7.5 7 11M4 7.5h8a4.25 4.25 0 010 8.5H8",
  redo: "M13 4l3.5 3.5L13 11M16 7.5H8A4.25 4.25 0 008 16h4",
  zoomIn: "M9 3.5a5.5 5.5 0 100 11 5.5 5.5 0 000-11zM13 13l4 4M6.75 9h4.5M9 6.75v4.5",
  zoomOut: "M9 3.5a5.5 5.5 0 100 11 5.5 5.5 0 000-11zM13 13l4 4M6.75 9h4.5",
  fit: "M3 5v10M17 5v10M6 10h8M8 8l-2 2 2 2M12 8l2 2-2 2",
  add: "M10 4.5v11M4.5 10h11",
  close: "M5.5 5.5l9 9M14.5 5.5l-9 9",
  edit: "M4 16l.75-3.5 8.5-8.5L16 6.75l-8.5 8.5z",
  remove: "M4 6h12M8 6V3.75h4V6M5.5 6l.75 10.25h7.5L14.5 6",
  open: "M10 13V4M6.5 7.5L10 4l3.5 3.5M4 13v3h12v-3",
  save: "M10 4v9M6.5 9.5L10 13l3.5-3.5M4 13v3h12v-3",
  microphone: "M7.5 5.5a2.5 2.5 0 015 0v4a2.5 2.5 0 01-5 0zM5 9.5a5 5 0 0010 0M10 14.5V17",
  theme: "M10 3.5a6.5 6.5 0 100 13 6.5 6.5 0 000-13zM10 3.5v13M10 7l4.5-1.5M10 10.5L16.25 8.5M10 14l6.25-2",
  keyboard: "M2.5 5h15v10h-15zM6 8.25h.01M10 8.25h.01M14 8.25h.01M6.5 12h7",
  warning: "M10 3.5L17.5 16h-15zM10 8.5V11.5M10 13.75h.01",
  waves: "M3 9v2M6.5 6v8M10 3.5v13M13.5 7v6M17 9v2",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 20 20" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

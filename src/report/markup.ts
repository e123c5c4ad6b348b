/** HTML and SVG templates that escape every interpolated value except `Markup`. */
import { escapeUTF8 } from "entities/escape";

export class Markup {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

/** `false`, `null` and `undefined` render as an empty string. */
export type Content = Markup | string | number | false | null | undefined | readonly Content[];

function renderContent(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(renderContent).join("");
  return content === false ? "" : escapeUTF8(String(content ?? ""));
}

/** A template tag. Put attribute values in quotes. */
export function html(parts: TemplateStringsArray, ...contents: Content[]): Markup {
  return new Markup(parts.map((part, index) => part + renderContent(contents[index])).join(""));
}

/** Renders a complete page whose CSP blocks scripts and external resources. `css` is not escaped. */
export function renderDocument(title: string, css: string, body: Content): string {
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:; media-src data:">
<title>${title}</title>
<style>${new Markup(css)}</style>
</head>
<body>${body}</body>
</html>
`.source;
}

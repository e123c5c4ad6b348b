/** Server-side rendering with Observable Plot, and the layout common to the report's figures. */
import * as Plot from "@observablehq/plot";
import { parseHTML } from "linkedom";
import { type Content, html, Markup } from "../../report/markup.ts";

/** A colour-blind-safe palette. */
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#222222", "#56b4e9", "#8c6d31"];

export function createColourScale(names: readonly string[]): { domain: string[]; range: string[] } {
  return { domain: [...names], range: names.map((_, index) => COLOURS[index % COLOURS.length]!) };
}

/** An SVG under its title. */
export function renderPanel(title: string, options: Plot.PlotOptions): Markup {
  const { document } = parseHTML("<!doctype html><html><body></body></html>");
  const svg = Plot.plot({ document, ...options });
  return html`<div><h3>${title}</h3>${new Markup(svg.outerHTML)}</div>`;
}

/** Renders `panels` in a row below a colour legend; nothing if `panels` is empty. */
export function renderFigure(panels: readonly Markup[], { domain, range } = createColourScale([])): Content {
  const legend = domain.map((name, index) => html`<span><i style="background: ${range[index]}"></i>${name}</span>`);
  return (
    panels.length > 0 && html`<figure><div class="legend">${legend}</div><div class="panels">${panels}</div></figure>`
  );
}

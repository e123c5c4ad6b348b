/** What `index.html` adds to the report's style sheet. */
export const LINKS_CSS = `
a { color: #1d54ad; }
h3 { margin: 24px 0 4px; padding-left: 10px; border-left: 4px solid var(--colour); font-size: 15px; break-after: avoid; }
h3 .note { font-weight: 400; }
tr:target, section:target h3 { background: #fff4cc; }
tr, section { scroll-margin-top: 40px; }
.grid { max-height: 90vh; overflow: auto; }
.grid table { width: auto; border-collapse: separate; border-spacing: 0; }
.grid th, .grid td { padding: 0; border-color: #e0e4ea; vertical-align: middle; }
.grid td { min-width: 24px; border-left: 1px solid #eef0f4; text-align: center; }
.grid thead th { position: sticky; top: 0; z-index: 1; padding: 6px 0; border-color: #aab2bd; background: #fff; text-align: center; vertical-align: bottom; }
.grid thead a { display: inline-block; max-height: 140px; overflow: hidden; color: var(--colour); text-overflow: ellipsis; white-space: nowrap; writing-mode: vertical-rl; rotate: 180deg; text-decoration: none; }
.grid thead th:first-child { text-align: left; }
.grid tbody th { position: sticky; left: 0; min-width: 110px; max-width: 300px; padding: 3px 12px 3px 0; background: #fff; font-size: 13px; font-weight: 400; }
.grid tbody tr:hover > * { background: #f3f5f8; }
.grid td a { display: block; color: var(--colour); font-size: 17px; line-height: 26px; text-decoration: none; }
.appearances { table-layout: fixed; }
.appearances th:nth-child(1) { width: 28%; }
.appearances th:nth-child(2), .appearances th:nth-child(4) { width: 13%; }
.appearances th:nth-child(3) { width: 8%; }
@media print { .grid { max-height: none; overflow: visible; } }
`;

/** The HTML report's style sheet. The three colours of the bars differ in lightness too. */
export const STYLE = `
:root{color-scheme:light dark;--page:#fff;--card:#f6f7f9;--ink:#1b1f24;--dim:#5b6470;--line:#dde1e6;
--read:#2a7fb8;--written:#a9cfe8;--lost:#d9480f;--plain:#d5d9df;--old:#ffe1d6;--new:#d7f0dd}
@media(prefers-color-scheme:dark){:root{--page:#111418;--card:#1a1f26;--ink:#e7eaee;--dim:#9aa4b1;--line:#2d343d;
--read:#4aa3df;--written:#2b5673;--lost:#ff7a45;--plain:#3d444e;--old:#5a2616;--new:#17432a}}
*{box-sizing:border-box}
body{margin:0 auto;padding:40px 24px;max-width:1040px;background:var(--page);color:var(--ink);
font:15px/1.5 system-ui,sans-serif;font-variant-numeric:tabular-nums;overflow-wrap:anywhere}
h1{font-size:24px;margin:0}h2{font-size:17px;margin:36px 0 8px}h3{font-size:15px;margin:0}p{margin:4px 0}
code,.quote{font:13px/1.6 ui-monospace,Menlo,Consolas,monospace;unicode-bidi:isolate}
.dim,small,th{color:var(--dim);font-weight:400}small{font-size:13px}
.figures{display:grid;grid-template-columns:repeat(auto-fit,minmax(150px,1fr));gap:12px;margin:20px 0}
.figures div{background:var(--card);border-radius:8px;padding:12px 16px}.figures b{display:block;font-size:26px}
.loss{color:var(--lost)}
.cause{display:grid;grid-template-columns:150px 1fr;gap:4px 24px;padding:14px 0;border-top:1px solid var(--line)}
.cause b{font-size:19px;display:block}.meter{height:6px;margin:4px 0;background:var(--card)}.meter i{height:100%}
.quote{background:var(--card);border-radius:6px;padding:6px 10px;margin:6px 0;white-space:pre-wrap}
del,ins{text-decoration:none;border-radius:3px;padding:1px 0}del{background:var(--old)}ins{background:var(--new)}
i{display:block}.r{background:var(--read)}.w{background:var(--written)}.l{background:var(--lost)}.p{background:var(--plain)}
.legend{display:flex;flex-wrap:wrap;gap:4px 16px;font-size:13px;color:var(--dim);margin-bottom:10px}
.legend i{display:inline-block;width:10px;height:10px;margin-right:6px}
.bars{display:flex;align-items:flex-end;gap:1px;height:36px;min-width:0}
.bars>span{flex:1;max-width:14px;height:100%;display:flex;flex-direction:column-reverse}.bars>span:hover{opacity:.7}
.chart{display:grid;grid-template-columns:40px 1fr;font-size:12px;color:var(--dim)}
.chart .bars{height:160px;border-bottom:1px solid var(--line)}.chart .bars>span{max-width:none}
.axis{display:flex;justify-content:space-between;gap:16px}.up{flex-direction:column;line-height:1}
details{border-top:1px solid var(--line)}details>div{padding:0 0 16px 18px}
summary{display:grid;grid-template-columns:10px 220px 1fr 290px;gap:8px;align-items:center;padding:6px 0;cursor:pointer}
summary:before{content:"\\203A";color:var(--dim)}[open]>summary:before{transform:rotate(90deg)}
summary:hover{background:var(--card)}summary>:last-child{text-align:right}
summary small{display:block;white-space:nowrap;overflow:hidden;text-overflow:ellipsis}
table{border-collapse:collapse;width:100%;font-size:13px}
td,th{padding:3px 8px;text-align:right;white-space:nowrap}td:first-child,th:first-child,td:last-child,th:last-child{text-align:left;white-space:normal}
ul{padding-left:18px;color:var(--dim);font-size:13px}
@media(max-width:700px){body{padding:20px 12px}.cause{grid-template-columns:1fr}summary{grid-template-columns:10px 1fr 1fr}
summary .bars{grid-area:2/2/3/4}.bars{gap:0}details>div{overflow-x:auto}table{min-width:640px}.figures{grid-template-columns:1fr 1fr}}
@media print{*{print-color-adjust:exact}.cause,details{break-inside:avoid}}
`

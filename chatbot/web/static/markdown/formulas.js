// Finds TeX in $…$, $$…$$, \(…\), \[…\] and \begin…\end before Markdown can read its stars, dashes and backslashes.

const DISPLAYED = /\$\$([^`]{1,9999}?)\$\$|\\\[(?!\d+\\\])([^`]{1,9999}?)\\\]/y;
const ENVIRONMENT = /(\\begin\{(\w+\*?)\}[^`]{1,9999}?\\end\{\2\})/y;
// A price or a shell variable is no formula: its dollars touch a space inside, or a letter or digit outside.
export const IN_LINE =
  /\\\(([^`]{1,999}?)\\\)|(?<![\w$])\$(?![\s$])((?:\\.|[^$`\\\n]){1,999})(?<!\s)\$(?![\w$])/y;
const STILL_ARRIVING = /(?:\$\$|\\\[|\\begin\{\w+\*?\}) *\n.*/sy;
const CLOSED = /`[^`]*`|\$\$.*?\$\$|\\\[.*?\\\]|\\begin(\{\w+\*?\}).*?\\end\1|\\[\\$]/g;
const OPENER = /\$\$|\\\[|\\begin\{\w+\*?\}/;
const OPENER_AT_END = new RegExp(`(?:${OPENER.source})$`);
const CLOSERS = { $$: "$$", "\\[": "\\]" };

export function readFormulas(parser) {
  parser.inline.ruler.before("escape", "formula", formula);
  parser.block.ruler.before("lheading", "formula_lines", formulaLines, { alt: ["paragraph"] });
}

function formula(state, silent) {
  if (!"$\\".includes(state.src[state.pos])) return false;
  for (const pattern of [DISPLAYED, ENVIRONMENT, IN_LINE, STILL_ARRIVING]) {
    pattern.lastIndex = state.pos;
    const found = pattern.exec(state.src);
    if (!found || pattern.lastIndex > state.posMax) continue;
    if (!silent) {
      const token = state.push(pattern === STILL_ARRIVING ? "formula_source" : "formula", "", 0);
      token.content = found[0];
      token.meta = { tex: found[1] ?? found[2], displayed: pattern !== IN_LINE };
    }
    state.pos = pattern.lastIndex;
    return true;
  }
  return false;
}

/** Keeps the lines of one formula in one paragraph, where a lone `=` would make a heading and `- x` a list. */
function formulaLines(state, first, end, silent) {
  const lineAt = (number) => state.src.slice(state.bMarks[number], state.eMarks[number]);
  let closer = awaitedAfter(lineAt(first));
  if (!closer) return false;
  const endsLine = OPENER_AT_END.test(lineAt(first).trimEnd());
  let next = first + 1;
  for (; closer && next < end && (endsLine || !state.isEmpty(next)); next++) {
    const line = lineAt(next);
    if (line.includes("`")) return false;
    if (line.includes(closer)) closer = awaitedAfter(line.slice(line.indexOf(closer) + closer.length));
    else if (next - first > 200) return false;
  }
  if (closer && !(endsLine && state.env.streaming)) return false;
  if (silent) return true;
  state.line = next;
  state.push("paragraph_open", "p", 1).map = [first, next];
  const content = state.getLines(first, next, state.blkIndent, false).trim();
  Object.assign(state.push("inline", "", 0), { content, children: [] });
  state.push("paragraph_close", "p", -1);
  return true;
}

/** The mark that would close a formula which this line leaves open. */
function awaitedAfter(line) {
  const [opener] = line.slice(-2000).replace(CLOSED, "").match(OPENER) ?? [];
  return CLOSERS[opener] ?? opener?.replace("begin", "end");
}

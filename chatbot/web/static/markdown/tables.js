// Tables as models write them. Markdown would cut a row at the bars of $|x|$ or `a|b`, and drop the cells left over.

import { IN_LINE } from "./formulas.js";

const RULE = /^(?=.*\|)[|:\s]*-[-|:\s]*$/;
const BAR = /(?<!\\)\|/g;
const INNER_BAR = /(?<!\\|^)\|(?!\s*$)/g;
const VERBATIM = new RegExp(`\`[^\`]+\`|${IN_LINE.source}`, "g");
const LINE_BREAK = /(`[^`]+`)|<br ?\/?>/gi;
const HIDDEN_BAR = "\0"; // The parser has replaced any that the text held.

export function readTables(parser) {
  const [table] = markdownit("zero").enable("table").block.ruler.getRules("");
  const wholeTable = (state, first, end, silent) => {
    const { src, tokens } = state;
    const count = tokens.length;
    state.src = withBarsHidden(state, first, end);
    const found = table(state, first, end, silent);
    state.src = src;
    for (const token of tokens.slice(count)) {
      token.content = token.content
        .replaceAll(HIDDEN_BAR, "|")
        .replace(LINE_BREAK, (_, code) => code ?? "\n");
    }
    return found;
  };
  parser.block.ruler.at("table", wholeTable, { alt: ["paragraph", "reference"] });
}

/** The source, as long as before, in which no row of the table at line `first` has too many cells. */
function withBarsHidden(state, first, end) {
  const { src } = state;
  const startOf = (number) => state.bMarks[number] + state.tShift[number];
  const lineAt = (number) => src.slice(startOf(number), state.eMarks[number]);
  if (first + 1 >= end || !RULE.test(lineAt(first + 1))) return src;
  const columns = lineAt(first + 1).match(/-+/g).length;
  let done = "";
  for (let number = first; number < end && !state.isEmpty(number); number++) {
    done += src.slice(done.length, startOf(number)) + fitted(lineAt(number), columns);
  }
  return done + src.slice(done.length);
}

/** Cells that are still left over join the last. */
function fitted(row, columns) {
  if (row.split(INNER_BAR).length <= columns) return row;
  let cells = 1;
  return row
    .replace(VERBATIM, (span) => span.replace(BAR, HIDDEN_BAR))
    .replace(INNER_BAR, (bar) => (cells++ < columns ? bar : HIDDEN_BAR));
}

// markdown-it, set up for what models write: formulas, Japanese emphasis and file names.

import "../vendor/markdown-it-15.3.0.min.js";
import { isWebAddress } from "../dom.js";
import { readFormulas } from "./formulas.js";
import { readTables } from "./tables.js";

const CJK = /[\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef]/;
const PRODUCT = /^[0-9A-Za-z)]\*[0-9A-Za-z(]$|^[0-9]\*\*[0-9]$/;
const DUNDER = /^__[a-z][a-z_]*__\b/;

export const parser = markdownit({ html: false, linkify: true }).use(readFormulas).use(readTables);
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false }); // main.py is a file, not a site in Paraguay.
parser.validateLink = isWebAddress;
parser.inline.State = class extends parser.inline.State {
  scanDelims(start, canSplitWord) {
    const scanned = super.scanDelims(start, canSplitWord);
    const [before = " ", after = " "] = [this.src[start - 1], this.src[start + scanned.length]];
    const around = before + this.src.slice(start, start + scanned.length) + after;
    const isLiteral = PRODUCT.test(around) || DUNDER.test(this.src.slice(start, start + 40)); // 2*3*4, __init__.py
    if (isLiteral) return { ...scanned, can_open: false, can_close: false };
    // CommonMark wants a space outside **「…」**, and Japanese has none.
    if (!canSplitWord || !CJK.test(around)) return scanned;
    return { ...scanned, can_open: /\S/.test(after), can_close: /\S/.test(before) };
  }
};

"""A table as LaTeX that compiles, and fits its page, with the booktabs and graphicx packages."""

import re
import textwrap
import unicodedata

from earmark.report.parts import Table
from earmark.report.tables import show

LINES_A_PAGE = 40
LETTERS_A_LINE = 32
_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
_MATHS = {"≤": "leq", "≥": "geq", "≠": "neq", "≈": "approx", "∞": "infty", "×": "times"} | {
    letter: (str.title if letter.isupper() else str.lower)(
        unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA")
    )
    for letter in _GREEK
}
_SIGNS = {sign: "\\" + sign for sign in "&%$#_{}"} | {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": "$<$", ">": "$>$", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}", "−": "$-$",
    "–": "--", "’": "'", "“": "``", "”": "''",
    "²": "$^2$", '"': r'\texttt{"}', "`": r"\`{}",
} | {sign: f"$\\{name}$" for sign, name in _MATHS.items()}  # fmt: skip
# pdfLaTeX stops at a character that the document has not set up; this shows its number instead.
_GUARD = (
    r"\providecommand\earmarkchar[2]{\ifdefined\Umathchar#1\else"
    r"\ifcsname u8:\detokenize{#1}\endcsname#1\else{[U+#2]}\fi\fi}"
)


def latex(table: Table, notice: str = "") -> str:
    """A `table` environment, or one a page. It is scaled down if it is wider than the text."""
    shown, caption = show(table), _escape(f"{table.caption} {notice}".strip())
    head = _row([_wrap(heading, 10) for heading in shown.headings], shown.numeric, "b")
    pages: list[list[str]] = [[]]
    used, grouped = 0, False
    for row in shown.rows:
        cells = [_wrap(cell, LETTERS_A_LINE) for cell in row]
        height = max(map(len, cells))
        if used and used + height > LINES_A_PAGE:
            pages.append([])
            used = 0
        if used and grouped and row[0]:
            pages[-1].append(r"\addlinespace")
            used += 1
        grouped = not row[0]
        pages[-1].append(_row(cells, shown.numeric, "t"))
        used += height
    alignment = "".join("r" if numeric else "l" for numeric in shown.numeric)
    lines = []
    for page in pages:
        first = page is pages[0]
        lines += [
            r"\begin{table}[htbp]",
            r"\centering\small\setlength\tabcolsep{4pt}",
            rf"\caption{{{caption}}}\label{{tab:{table.name}}}"
            if first
            else rf"Table~\ref{{tab:{table.name}}}, continued. {_escape(notice)}\par",
            r"\smallskip\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\toprule",
            head,
            r"\midrule",
            *page,
            r"\bottomrule",
            r"\end{tabular}}",
            r"\end{table}",
        ]
    guard = [_GUARD] if any("earmarkchar" in line for line in lines) else []
    return "\n".join([r"% Needs \usepackage{booktabs,graphicx}", *guard, *lines, ""])


def _wrap(text: str, width: int) -> list[str]:
    if len(text) <= width:
        return [text]
    return textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False) or [""]


def _row(cells: list[list[str]], numeric: list[bool], anchor: str) -> str:
    def stacked(lines: list[str], right: bool) -> str:
        text = r" \\ ".join(map(_escape, lines))
        side = "r" if right else "l"
        stack = rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}{text}\end{{tabular}}"
        return stack if len(lines) > 1 else text

    return " & ".join(map(stacked, cells, numeric, strict=True)) + r" \\"


def _escape(text: str) -> str:
    def sign(letter: str) -> str:
        plain = letter if letter.isascii() else rf"\earmarkchar{{{letter}}}{{{ord(letter):04X}}}"
        return _SIGNS.get(letter, plain)

    text = unicodedata.normalize("NFC", re.sub(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff]+", " ", text))
    return "".join(map(sign, text))

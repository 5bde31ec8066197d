/** Users' text as TeX that prints it, under any engine and with no package. */
import { plain } from '../../core/text.js';

const GREEK =
  'alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi o pi rho varsigma sigma tau upsilon varphi chi psi omega';
const CAPITALS = {
  Γ: 'Gamma',
  Δ: 'Delta',
  Θ: 'Theta',
  Λ: 'Lambda',
  Ξ: 'Xi',
  Π: 'Pi',
  Σ: 'Sigma',
  Φ: 'Phi',
  Ψ: 'Psi',
  Ω: 'Omega',
};
const MATH: Record<string, string> = {
  ...Object.fromEntries(
    GREEK.split(' ').map((name, i) => [
      String.fromCodePoint(0x3b1 + i),
      name === 'o' ? name : `\\${name}`,
    ]),
  ),
  ...Object.fromEntries(Object.entries(CAPITALS).map(([letter, name]) => [letter, `\\${name}`])),
  ...Object.fromEntries([...'₀₁₂₃₄₅₆₇₈₉'].map((digit, i) => [digit, `{}_${i}`])),
  ...Object.fromEntries([...'⁰¹²³⁴⁵⁶⁷⁸⁹'].map((digit, i) => [digit, `{}^${i}`])),
  ...{
    µ: '\\mu',
    '−': '-',
    '≤': '\\le',
    '≥': '\\ge',
    '×': '\\times',
    '±': '\\pm',
    '≈': '\\approx',
    '→': '\\to',
  },
  ...{
    '∞': '\\infty',
    '°': '{}^\\circ',
    '·': '\\cdot',
    '√': '\\surd',
    '‖': '\\|',
    '½': '1/2',
    '¾': '3/4',
    '†': '\\dagger',
  },
  ...{ '<': '<', '>': '>', '|': '|', '\\': '\\backslash', '~': '\\sim', '{': '\\{', '}': '\\}' },
};
const TEXT: Record<string, string> = {
  ...{
    '#': '\\#',
    $: '\\$',
    '%': '\\%',
    '&': '\\&',
    _: '\\_',
    '^': '\\^{}',
    '"': '\\texttt{\\char34}',
    '`': '\\`{}',
  },
  ...{
    '–': '--',
    '—': '---',
    '…': '\\dots{}',
    '‘': '`',
    '’': "'",
    '“': '``',
    '”': "''",
    '\u00a0': '~',
  },
  ...{
    ß: '\\ss{}',
    æ: '\\ae{}',
    Æ: '\\AE{}',
    œ: '\\oe{}',
    Œ: '\\OE{}',
    ø: '\\o{}',
    Ø: '\\O{}',
    ł: '\\l{}',
    Ł: '\\L{}',
    ı: '\\i{}',
  },
};
/** By their combining marks. */
const ACCENTS: Record<string, string> = {
  ...{ '\u0300': '`', '\u0301': "'", '\u0302': '^', '\u0303': '~', '\u0304': '=', '\u0306': 'u' },
  ...{ '\u0307': '.', '\u0308': '"', '\u030a': 'r', '\u030b': 'H', '\u030c': 'v', '\u0327': 'c' },
};

function letterOf(letter: string): string {
  if (letter in MATH) return `\\ensuremath{${MATH[letter]}}`;
  if (letter in TEXT) return TEXT[letter];
  if (/[ -~]/.test(letter)) return letter;
  const [base, mark, more] = letter.normalize('NFD');
  if (/[a-z]/i.test(base) && mark in ACCENTS && !more) return `\\${ACCENTS[mark]}{${base}}`;
  // pdfLaTeX would stop at any other letter. XeLaTeX and LuaLaTeX print it if the paper's font has it.
  return `{\\ifdefined\\Umathcode ${letter}\\else[U+${letter.codePointAt(0)!.toString(16).toUpperCase()}]\\fi}`;
}

export const texText = (text: string) =>
  [...plain(text).normalize()]
    // Two hyphens or two quotes would be joined into one sign.
    .map(
      (letter, i, all) =>
        letterOf(letter) + (/[-']/.test(letter) && all[i + 1] === letter ? '{}' : ''),
    )
    .join('');

/** A table's cell of numbers, with real minus signs and powers of ten. Its interval is small, to spare the page's width. */
export const texNumbers = (cell: string) =>
  texText(cell)
    .replace(/(?<=^|[ [])-(?=\d|\\ensuremath\{\\infty)/g, '\\ensuremath{-}')
    .replace(/(?<=\d)e(-?\d+)/g, '\\ensuremath{{}\\cdot10^{$1}}')
    .replace(/(?<= )\[.*\]/, '{\\scriptsize$&}');

/**
 * A file that a paper can `\input`, and that also compiles alone. LaTeX disarms `\@nodocument` at
 * `\begin{document}`, and packages such as standalone leave that as it is.
 */
export function texFile(packageName: string, body: string[]): string {
  return `% Made by peergrad. Use it with \\usepackage{${packageName}} and \\input, or compile it alone to see it.
\\expandafter\\ifx\\csname @nodocument\\endcsname\\relax
  \\def\\peergradend{}%
\\else
  \\documentclass{article}
  \\usepackage{${packageName}}
  \\setlength{\\textwidth}{540pt}\\setlength{\\oddsidemargin}{-36pt}\\pagestyle{empty}
  \\setlength{\\textheight}{740pt}\\setlength{\\topmargin}{-84pt}
  \\def\\peergradend{\\end{document}}
  \\begin{document}\\noindent
\\fi
${body.join('\n')}%
\\peergradend%
`;
}

/** Symbols of measure. The list need not be whole: a row of units that it misses is asked about. */
const PREFIXED =
  '[kMGhdcmuµμn]?(m|g|s|A|K|N|Pa|J|W|V|Hz|l|L|mol|bar|Wh|Ah|rad|B|T|Ω|[oO]hm|cal|lx)';
const BARE =
  '°[CF]?|deg ?[CF]?|[CF%‰$€£1-]|min|h|hr|d|yr|t|ha|ppm|ppb|rpm|psi|mmHg|ft|in|lbs?|mph|kt|USD|EUR|GBP|' +
  '(sec|second|minute|hour|day|year|degree|met(er|re)|gram|volt|watt|count|unit)s?|percent';
const SYMBOL = new RegExp(`^(${PREFIXED}|${BARE})(\\^?-?[123]|[²³]|⁻[¹²³])?$`);

export const isBracketed = (cell: string) => /^[([].*[)\]]$/.test(cell);

/** Such as kg, m/s², or anything in brackets. */
export const isUnit = (cell: string) =>
  isBracketed(cell) || cell.split(/[/*· ]+/).every((part) => SYMBOL.test(part));

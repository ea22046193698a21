const DIGIT = /\p{Nd}/u;

/** Typing with the digits of any script as 0 to 9, and Arabic separators as a point and a comma. */
export function plainDigits(typed: string): string {
  return typed
    .normalize("NFKC")
    .replace(/\p{Cf}/gu, "")
    .replace(/\p{Nd}/gu, (digit) => {
      // Unicode keeps each script's ten digits in a row, from zero.
      const code = digit.codePointAt(0) as number;
      let before = 0;
      while (DIGIT.test(String.fromCodePoint(code - before - 1))) before++;
      return String(before % 10);
    })
    .replace("٫", ".")
    .replace("،", ",")
    .replace("−", "-")
    .trim();
}

/**
 * A typed number, with a point or a comma as its decimal mark. NaN for anything else, and for
 * "1,000", which is a thousand to some and one to others.
 */
export function parseNumber(typed: string): number {
  const plain = plainDigits(typed);
  if (!/^[+-]?(\d+[.,]?\d*|[.,]\d+)$/.test(plain)) return Number.NaN;
  if (/^[+-]?[1-9]\d{0,2},\d{3}$/.test(plain)) return Number.NaN;
  return Number(plain.replace(",", "."));
}

/**
 * A typed number, with a point or a comma as its decimal mark. NaN for anything else, and for
 * "1,000", which is a thousand to some and one to others.
 */
export function parseNumber(typed: string): number {
  const plain = typed.normalize("NFKC").trim().replace("−", "-");
  if (!/^[+-]?(\d+[.,]?\d*|[.,]\d+)$/.test(plain)) return Number.NaN;
  if (/^[+-]?[1-9]\d{0,2},\d{3}$/.test(plain)) return Number.NaN;
  return Number(plain.replace(",", "."));
}

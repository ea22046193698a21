// Which labels some typed words mean, best first. Nothing here touches the page.
import { type LabelChoice, type LabelSet, pathText } from "./types";

// Letters that Unicode does not take apart into a plain one and an accent.
const PLAIN: Record<string, string> = {
  ß: "ss",
  æ: "ae",
  œ: "oe",
  ø: "o",
  ł: "l",
  đ: "d",
  ð: "d",
  þ: "th",
  ı: "i",
  ς: "σ",
};

/** Without letter case, accents and punctuation. */
export function plain(text: string): string {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f'’]/g, "")
    .replace(/./g, (letter) => PLAIN[letter] ?? letter)
    .replace(/[^\p{L}\p{N}\p{M}]+/gu, " ")
    .trim();
}

export function matcher({ labels, label_groups }: LabelSet): (typed: string) => LabelChoice[] {
  // With a space before it, the start of a text is found like the start of any word.
  const spaced = (text = "") => ` ${plain(text)}`;
  const entries = labels.map((label) => ({
    label,
    name: spaced(label.text),
    code: spaced(label.value),
    groups: spaced(pathText(label, label_groups)),
    definition: spaced(label.definition),
  }));

  /** Lower is better. */
  const rank = ({ name, code, groups, definition }: (typeof entries)[0], words: string[]) => {
    const whole = ` ${words.join(" ")}`;
    if (name === whole) return -3;
    if (code === whole) return -2;
    if (name.startsWith(whole)) return -1;
    const places = (word: string) => [
      name.includes(` ${word}`),
      name.includes(word) || code.includes(` ${word}`),
      groups.includes(` ${word}`),
      definition.includes(` ${word}`),
      // Chinese and Japanese put no spaces between words.
      /[^ -~]/.test(word) && (groups + definition).includes(word),
    ];
    const found = words.map((word) => places(word).indexOf(true));
    return found.includes(-1) ? Number.POSITIVE_INFINITY : found.reduce((a, b) => a + b);
  };

  return (typed) => {
    const words = plain(typed).split(" ").filter(Boolean);
    if (!words.length) return labels.filter(({ text }) => text.includes(typed.trim()));
    return entries
      .map((entry) => ({ entry, rank: rank(entry, words) }))
      .filter(({ rank }) => Number.isFinite(rank))
      .sort((a, b) => a.rank - b.rank || a.entry.name.length - b.entry.name.length)
      .map(({ entry }) => entry.label);
  };
}

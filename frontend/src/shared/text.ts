export type Text = (key: string, values?: Record<string, string | number>) => string;

/** Looks up the experimenter's wording and fills in its `{name}` placeholders. */
export function translator(strings: Record<string, string>): Text {
  return (key, values = {}) =>
    (strings[key] ?? key).replace(/\{(\w+)\}/g, (whole, name) =>
      Object.hasOwn(values, name) ? String(values[name]) : whole,
    );
}

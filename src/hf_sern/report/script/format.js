// Numbers and text as the page writes them.
const wholeNumber = new Intl.NumberFormat("en");

export const whole = (number) => wholeNumber.format(number);
export const counted = (number, one, many = `${one}s`) => `${whole(number)} ${number === 1 ? one : many}`;
export const percent = (share) => (Number.isFinite(share) ? `${Math.round(share * 100)}%` : "–");
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** Two decimals, with a plus sign where the scale goes below zero. */
export function decimal(number, scale) {
  if (!Number.isFinite(number)) return "–";
  const digits = Math.abs(number).toFixed(2);
  if (Number(digits) === 0) return digits;
  return (number < 0 ? "−" : scale?.low < 0 ? "+" : "") + digits;
}

/** The end of a scale. */
export const tick = (value) => (Number.isInteger(value) ? whole(value).replace("-", "−") : decimal(value));

export function excerpt(text, length) {
  return text.length > length ? `${text.slice(0, length).replace(/[\ud800-\udbff]$/, "")}…` : text;
}

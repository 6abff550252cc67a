// These functions turn the text of an option into its value.
import { InvalidArgumentError } from "commander";

export function wholeNumber(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError("It must be a whole number, from 1.");
  return Number(text);
}

export function share(text: string): number {
  const value = /^\d*\.?\d+%?$/.test(text) ? Number.parseFloat(text) / (text.endsWith("%") ? 100 : 1) : 2;
  if (value > 1) throw new InvalidArgumentError("Write a rate from 0 to 1, or as 90%.");
  return value;
}

export function addWord(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

export function addInput(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value = ""] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError("Write it as name=value.");
  if (Object.hasOwn(earlier, name)) throw new InvalidArgumentError(`"${name}" is given twice.`);
  return { ...earlier, [name]: value };
}

export function addLimit(text: string, earlier: Record<string, number> = {}): Record<string, number> {
  const [, unit, amount] = /^(usd|tokens)=(\d*\.?\d+)$/.exec(text) ?? [];
  if (!unit) throw new InvalidArgumentError("Write it as usd=5 or tokens=500000.");
  return { ...earlier, [unit]: Number(amount) };
}

export function port(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError("It must be from 0 to 65535.");
  return Number(text);
}

export function days(text: string): number {
  const [, count] = /^(\d{1,5}) ?(?:d|days?)?$/.exec(text) ?? [];
  if (count === undefined) throw new InvalidArgumentError("Write a number of days, such as 90.");
  return Number(count);
}

export function addItem(path: string, earlier: { path: string }[] = []): { path: string }[] {
  return [...earlier, { path }];
}

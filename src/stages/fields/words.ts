// This file holds what a model is told in a stage with `fields`, besides the form of its answer.

export function onePart(number: number, count: number): string {
  return `The item is long, and this is part ${number} of ${count}. Give only what this part has, and null for all else. List each record that is in it, even one that its start or end cuts.`;
}

export function gathered(parts: number): string {
  return `The item is long, and all ${parts} of its parts have been read. You are shown the passages in which these fields were found. Give the values that hold for the whole item.`;
}

/** Without this, a model that is told that a sum is wrong looks for another figure that makes it right. */
export const MAY_BE_WRONG =
  "If a check objects to your answer, look at the item again. The item itself may be wrong, and then you give the same answer again.";

// These benchmarks measure parts that the library does not export, so they load them from the source.
import { createJiti } from "jiti";

const jiti = createJiti(import.meta.url);

export const source = (path) => jiti.import(`../../src/${path}.ts`);
export const percent = (share) => (Number.isNaN(share) ? "-" : `${(100 * share).toFixed(1)}%`);
export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

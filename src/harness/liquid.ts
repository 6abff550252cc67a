// Load Liquid on first use through this file. The bundler fails if one file imports a package with `import()`
// and another imports it statically, as exact-liquid.ts does.
export { defaultOperators, Liquid, toValue } from "liquidjs";

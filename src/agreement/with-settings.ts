import { isCollection, isScalar, parseDocument, visit } from "yaml";

const FRONT_MATTER = /^(\uFEFF?\s*---[ \t]*\r?\n)([\s\S]*?)^(?=---|\.\.\.)/m;

/** Sets values in a file's front matter, which it must have. Comments and line ends stay as they are. */
export function withSettings(text: string, settings: [path: string[], value: unknown][]): string {
  return text.replace(FRONT_MATTER, (_, opening: string, yaml: string) => {
    const document = parseDocument(yaml);
    for (const [path, value] of settings) {
      const node = document.createNode(value);
      // Each criterion's correction goes on one line, with its levels as numbers.
      visit(node, {
        Pair(_key, { key, value: inner }) {
          if (isCollection(inner)) inner.flow = true;
          else if (isScalar(key)) key.value = Number(key.value);
        },
      });
      document.setIn(path, isCollection(node) ? node : value);
    }
    const written = document.toString({ lineWidth: 0 });
    return opening + (opening.endsWith("\r\n") ? written.replaceAll("\n", "\r\n") : written);
  });
}

// Puts values into a command that the author wrote. Each reaches it as one word, through a variable.

import { render, type Template, TemplateError } from "../harness/templates.ts";

export interface Command {
  command: string;
  variables: Record<string, string>;
}

const SLOT = /\uE000(\w+)\uE001/g;

/** What changes the meaning of the text after it. A comment or a here-document is taken whole. */
const IN_CODE =
  /\uE000\w+\uE001|\\[^\uE000]|(?<![^\s;&|(])#.*|(?<!<)<<-?[ \t]*(?<quote>["'\\]?)(?<end>[A-Za-z_]\w*)["']?|\$?\(\(|\)\)|[()"'\n]/g;
const IN_DOUBLE_QUOTES = /\uE000\w+\uE001|\\[^\uE000]|\$\(\(?|"/g;
const IN_SINGLE_QUOTES = /\uE000\w+\uE001|'/g;

export async function fillCommand(template: Template, values: object): Promise<Command> {
  const variables: Command["variables"] = {};
  const frame = await render(template, values, (text) => {
    const name = `VALUE_${Object.keys(variables).length + 1}`;
    // What `capture` has gathered holds slots already.
    variables[name] = text.replace(SLOT, (slot, earlier) => variables[earlier] ?? slot).replaceAll("\0", "");
    return `\uE000${name}\uE001`;
  });
  const refuse = (cause: string): never => {
    throw new TemplateError(`${template.file}:${template.line}: ${cause}`);
  };
  const open: string[] = [];
  const documents: { end: string; isQuoted: boolean }[] = [];
  let command = "";
  let at = 0;

  function reference(name: string): string {
    // The shell reads a variable's text in a sum as an expression, which can run a command.
    if (open.includes("((") && !/^-?\d+$/.test(variables[name] ?? ""))
      refuse(
        `Only a whole number can stand in (( )), and this is ${JSON.stringify(variables[name]?.slice(0, 100))}.`,
      );
    if (open.at(-1) === "((") return `$${name}`;
    // This form is one word without quotes, within double ones, between backticks and in a here-document.
    const word = `\${${name}+"$${name}"}`;
    return open.at(-1) === "'" ? `'${word}'` : word;
  }

  function takeDocuments(): void {
    for (const { end, isQuoted } of documents.splice(0)) {
      const body =
        new RegExp(`^[^]*?(?<=^|\\n)\\t*${end}(\\n|$)`).exec(frame.slice(at))?.[0] ?? frame.slice(at);
      at += body.length;
      command += body.replace(SLOT, (_, name) =>
        isQuoted
          ? refuse(`A value cannot reach a quoted here-document. Write <<${end} without quotes.`)
          : reference(name),
      );
    }
  }

  for (;;) {
    const inside = open.at(-1);
    const tokens = inside === "'" ? IN_SINGLE_QUOTES : inside === '"' ? IN_DOUBLE_QUOTES : IN_CODE;
    tokens.lastIndex = at;
    const found = tokens.exec(frame);
    if (!found) return { command: command + frame.slice(at), variables };
    // In `$(a $(b))`, each bracket closes its own.
    const token = found[0] === "))" && inside !== "((" ? ")" : found[0];
    command += frame.slice(at, found.index) + token.replace(SLOT, (_, name) => reference(name));
    at = found.index + token.length;
    const mark = token.replace(/^\$/, "");
    if (found.groups?.end) documents.push({ end: found.groups.end, isQuoted: found.groups.quote !== "" });
    else if (mark === "\n") takeDocuments();
    else if (mark === inside?.replaceAll("(", ")")) open.pop();
    else if (["'", '"', "(", "(("].includes(mark)) open.push(mark);
  }
}

/** A recorded `Command` with its values in place, for a person to read and never to run. Undefined for any other JSON. */
export function spellOut(json: string): string | undefined {
  try {
    const { command, variables } = JSON.parse(json) as Partial<Command>;
    return (
      variables &&
      command?.replace(/\$\{(VALUE_\d+)\+"\$\1"\}/g, (_, name) => JSON.stringify(variables[name]))
    );
  } catch {
    return undefined;
  }
}

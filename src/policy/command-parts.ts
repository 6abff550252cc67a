// A shell command as the simple commands in it, at any depth.
import type { Command, SyntaxNode, Word, WordPart } from "unbash";

export interface CommandPart {
  /** `NAME=value`, before the program or on its own. */
  assignments: string[];
  /** The program and its arguments, as written. */
  written: string[];
  /** The same, without their quotes. */
  words: string[];
  /** The text of its here-documents and here-strings. */
  input: string[];
}

export interface Parts {
  parts: CommandPart[];
  /** False if it does not parse, or one of its programs is known only when it runs. */
  isKnown: boolean;
  /** Whether bash would evaluate a variable's value, which may hold a substitution. */
  evaluates: boolean;
  /** Whether it redirects to a file. */
  writes: boolean;
}

export async function commandParts(command: string): Promise<Parts> {
  const { parse, forEachChild } = await import("unbash");
  const found: Parts = { parts: [], isKnown: !command.includes("\0"), evaluates: false, writes: false };
  const visit = (node: SyntaxNode): void => {
    note(node, found);
    forEachChild(node, visit);
  };
  try {
    visit(parse(command));
  } catch {
    // Nested too deeply for the stack.
    found.isKnown = false;
  }
  return found;
}

function note(node: SyntaxNode, found: Parts): void {
  switch (node.type) {
    case "Script":
      if (node.errors?.length) found.isKnown = false;
      break;
    case "CommandExpansion":
    case "ProcessSubstitution":
    case "ArithmeticCommandExpansion":
      if (!node.script) found.isKnown = false;
      break;
    case "Command":
      if (node.name && !isLiteral(node.name)) found.isKnown = false;
      found.parts.push(partOf(node));
      break;
    case "For":
    case "Select":
      // A loop over PATH sets it as an assignment would.
      if (/^[A-Z_]{2,}$/.test(node.name.value)) {
        found.parts.push({ assignments: [`${node.name.value}=`], written: [], words: [], input: [] });
      }
      break;
    case "Redirect":
      found.writes ||= node.operator.includes(">") && !isHarmless(node.operator, node.target?.text ?? "");
      break;
    case "ArithmeticWord":
      found.evaluates ||= !/^\d+$/.test(node.value);
      break;
    case "ParameterExpansion":
      found.evaluates ||= node.prefix === "!" || !/^[\d@*]*$/.test(node.index?.text ?? "");
      break;
    case "Slice":
      found.evaluates ||= !/^[\d\s-]*$/.test(node.offset.text + (node.length?.text ?? ""));
      break;
    case "Transform":
    case "Unknown":
      found.evaluates = true;
      break;
    case "TestUnary":
    case "TestBinary":
      found.evaluates ||= /^-(eq|ne|lt|le|gt|ge|v)$/.test(node.operator);
      break;
  }
}

function partOf({ name, prefix, args, redirects }: Command): CommandPart {
  const words = name ? [name, ...args] : [];
  return {
    assignments: prefix.flatMap((each) => (each.type === "Assignment" ? each.text : [])),
    written: words.map((word) => word.text),
    words: words.map((word) => (word.type === "Word" ? word.value : word.text)),
    input: redirects.flatMap((each) =>
      each.type === "HereDoc" ? each.body.text : each.type === "HereString" ? (each.target?.value ?? []) : [],
    ),
  };
}

function isHarmless(operator: string, target: string): boolean {
  return target === "/dev/null" || (operator === ">&" && /^(\d+|-)$/.test(target));
}

function isLiteral({ parts }: Word | { parts: readonly WordPart[] }): boolean {
  return (parts ?? []).every((part) =>
    part.type === "DoubleQuoted" ? isLiteral(part) : /^(Literal|SingleQuoted|AnsiCQuoted)$/.test(part.type),
  );
}

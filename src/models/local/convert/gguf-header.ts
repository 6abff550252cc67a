// The header of a GGUF file, version 3, little-endian.

const ALIGNMENT = 32;
const VALUE_TYPES = { u32: 4, i32: 5, f32: 6, bool: 7, string: 8, array: 9 };
const TENSOR_TYPES = { F32: 0, Q8_0: 8, Q4_K: 12 };

type Scalar = ["u32" | "f32", number] | ["bool", boolean] | ["string", string];
export type Metadata = Record<string, Scalar | ["strings", string[]] | ["i32s", number[]]>;

export interface TensorEntry {
  name: string;
  /** The outermost dimension comes first, as in safetensors. */
  shape: number[];
  type: keyof typeof TENSOR_TYPES;
  bytes: number;
}

/** The zeros that must follow the header, and each tensor. */
export function padding(length: number): Buffer {
  return Buffer.alloc((ALIGNMENT - (length % ALIGNMENT)) % ALIGNMENT);
}

export function ggufHeader(metadata: Metadata, tensors: TensorEntry[]): Buffer {
  const entries = Object.entries(metadata);
  const parts = [Buffer.from("GGUF"), u32(3), u64(tensors.length), u64(entries.length)];
  for (const [key, value] of entries) parts.push(string(key), typed(value));
  let offset = 0;
  for (const { name, shape, type, bytes } of tensors) {
    parts.push(
      string(name),
      u32(shape.length),
      ...shape.toReversed().map(u64),
      u32(TENSOR_TYPES[type]),
      u64(offset),
    );
    offset += bytes + padding(bytes).length;
  }
  const header = Buffer.concat(parts);
  return Buffer.concat([header, padding(header.length)]);
}

function typed([type, value]: Metadata[string]): Buffer {
  const tagged = (tag: keyof typeof VALUE_TYPES, body: Buffer[]) =>
    Buffer.concat([u32(VALUE_TYPES[tag])].concat(body));
  switch (type) {
    case "strings":
      return tagged("array", [u32(VALUE_TYPES.string), u64(value.length)].concat(value.map(string)));
    case "i32s":
      return tagged("array", [
        u32(VALUE_TYPES.i32),
        u64(value.length),
        Buffer.from(Int32Array.from(value).buffer),
      ]);
    case "string":
      return tagged(type, [string(value)]);
    case "bool":
      return tagged(type, [Buffer.of(Number(value))]);
    case "f32":
      return tagged(type, [Buffer.from(Float32Array.of(value).buffer)]);
    default:
      return tagged(type, [u32(value)]);
  }
}

const u32 = (value: number): Buffer => Buffer.from(Uint32Array.of(value).buffer);
const u64 = (value: number): Buffer => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
const string = (text: string): Buffer => Buffer.concat([u64(Buffer.byteLength(text)), Buffer.from(text)]);

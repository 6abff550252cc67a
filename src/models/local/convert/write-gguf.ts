import { createWriteStream } from "node:fs";
import { open } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { messageOf } from "../../../journal/stops.ts";
import { cannotConvert, type LlamaDescription } from "./describe-llama.ts";
import { ggufHeader, padding, type TensorEntry } from "./gguf-header.ts";
import { bytesOf, QUANTIZATIONS, type Quant } from "./quantize.ts";
import { type StoredTensor, storedTensors } from "./safetensors.ts";

const IN_A_LAYER = {
  attn_norm: "input_layernorm",
  attn_q: "self_attn.q_proj",
  attn_k: "self_attn.k_proj",
  attn_v: "self_attn.v_proj",
  attn_output: "self_attn.o_proj",
  ffn_norm: "post_attention_layernorm",
  ffn_gate: "mlp.gate_proj",
  ffn_up: "mlp.up_proj",
  ffn_down: "mlp.down_proj",
};

interface Planned extends TensorEntry {
  stored: StoredTensor;
}

/** Converts a model's safetensors files to one GGUF file. Matrices are quantized, and the rest is kept as F32. */
export async function writeGguf(
  path: string,
  llama: LlamaDescription,
  shards: string[],
  signal: AbortSignal | undefined,
  onProgress: (done: number, total: number) => void,
): Promise<void> {
  const files = await Promise.all(shards.map((shard) => open(shard)));
  try {
    const tensors = plan(llama, (await Promise.all(files.map(storedTensors))).flat());
    const total = tensors.reduce((sum, { bytes }) => sum + bytes, 0);
    async function* content() {
      let done = 0;
      yield ggufHeader(llama.metadata, tensors);
      for (const tensor of tensors) {
        yield* encode(tensor, llama.headSize);
        yield padding(tensor.bytes);
        done += tensor.bytes;
        onProgress(done, total);
      }
    }
    await pipeline(content(), createWriteStream(path, { flush: true }), { signal });
  } catch (error) {
    // A full disk is no fault of the model's.
    throw error instanceof Error && "code" in error ? error : cannotConvert(llama.name, messageOf(error));
  } finally {
    await Promise.all(files.map((file) => file.close()));
  }
}

function plan({ layers, tied, quant }: LlamaDescription, tensors: StoredTensor[]): Planned[] {
  const names = new Map([
    ["model.embed_tokens.weight", "token_embd.weight"],
    ["model.norm.weight", "output_norm.weight"],
  ]);
  if (!tied) names.set("lm_head.weight", "output.weight");
  for (let layer = 0; layer < layers; layer++) {
    for (const [to, from] of Object.entries(IN_A_LAYER)) {
      names.set(`model.layers.${layer}.${from}.weight`, `blk.${layer}.${to}.weight`);
    }
  }
  const redundant = /^lm_head\.weight$|\.rotary_emb\.inv_freq$/;
  const unknown = tensors.find(({ name }) => !names.has(name) && !redundant.test(name));
  if (unknown) throw new Error(`a Llama model has no tensor ${unknown.name}`);

  return [...names].map(([from, name]) => {
    const stored = tensors.find((tensor) => tensor.name === from);
    if (!stored) throw new Error(`it lacks the tensor ${from}`);
    const { shape } = stored;
    const count = shape.reduce((product, size) => product * size, 1);
    // The embedding and the output layer lose most from four bits, and are a small part of the whole.
    const wanted: Quant[] = name.startsWith("blk.") ? [quant, "Q8_0"] : ["Q8_0"];
    const type = wanted.find(
      (each) => shape.length === 2 && (shape[1] ?? 0) % QUANTIZATIONS[each].block === 0,
    );
    if (!type) return { name, shape, stored, type: "F32", bytes: count * 4 };
    return { name, shape, stored, type, bytes: bytesOf(type, count) };
  });
}

/** Encodes a tensor in pieces, each of which has the rows of one attention head. */
async function* encode({ name, shape, type, stored }: Planned, headSize: number): AsyncIterable<Uint8Array> {
  const [rows = 0, width = 0] = shape.length === 2 ? shape : [1, ...shape];
  const rotated = /\.attn_[qk]\./.test(name);
  for (let row = 0; row < rows; row += headSize) {
    const read = await stored.read(row * width, Math.min(headSize, rows - row) * width);
    const values = rotated ? interleave(read, width) : read;
    yield type === "F32" ? new Uint8Array(values.buffer) : QUANTIZATIONS[type].encode(values);
  }
}

/** Transformers rotates each row of a head with the one half a head further on; llama.cpp, with its neighbour. */
function interleave(head: Float32Array, width: number): Float32Array {
  const rows = head.length / width;
  const mixed = new Float32Array(head.length);
  for (let row = 0; row < rows; row++) {
    const from = (row >> 1) + (row % 2) * (rows / 2);
    mixed.set(head.subarray(from * width, (from + 1) * width), row * width);
  }
  return mixed;
}

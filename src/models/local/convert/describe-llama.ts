import * as z from "zod";
import { messageOf } from "../../../journal/stops.ts";
import { describeTokenizer, tokenizerFile, tokenizerSettings } from "./describe-tokenizer.ts";
import type { Metadata } from "./gguf-header.ts";
import { bytesOf, type Quant } from "./quantize.ts";

const FILE_TYPES: Record<Quant, number> = { Q8_0: 7, Q4_K: 14 };
const off = z.literal(false).optional();

/** Only plain Llama, and Granite, which is Llama with four more numbers. Another variant would convert without complaint, and then write nonsense. */
const configFile = z.object({
  model_type: z.enum(["llama", "granite"]),
  attention_multiplier: z.number().default(1),
  embedding_multiplier: z.number().default(1),
  residual_multiplier: z.number().default(1),
  logits_scaling: z.number().default(1),
  hidden_act: z.literal("silu").optional(),
  attention_bias: off,
  mlp_bias: off,
  rope_interleaved: off,
  rope_scaling: z.null().optional(),
  rope_parameters: z.object({ rope_type: z.literal("default"), rope_theta: z.number() }).nullish(),
  quantization_config: z.null().optional(),
  rope_theta: z.number().default(10_000),
  rms_norm_eps: z.number(),
  hidden_size: z.int(),
  head_dim: z.int().nullish(),
  intermediate_size: z.int(),
  max_position_embeddings: z.int(),
  num_attention_heads: z.int(),
  num_key_value_heads: z.int().nullish(),
  num_hidden_layers: z.int(),
  tie_word_embeddings: z.boolean().default(false),
  vocab_size: z.int(),
});

export interface LlamaDescription {
  name: string;
  quant: Quant;
  /** About how large the GGUF file will be. */
  bytes: number;
  metadata: Metadata;
  layers: number;
  headSize: number;
  /** Whether the output layer is the embedding over again. */
  tied: boolean;
}

export function cannotConvert(name: string, cause: string): Error {
  return new Error(
    `${name} has no GGUF file, and cannot be converted to one: ${cause}. Name a repository of GGUF files instead.`,
  );
}

/** All of the GGUF file but its tensors, from the repository's small files. */
export async function describeLlama(
  name: string,
  quant: Quant,
  read: (file: string) => Promise<string | undefined>,
): Promise<LlamaDescription> {
  async function parse<T>(file: string, schema: z.ZodType<T>, defaults: object = {}): Promise<T> {
    const text = await read(file);
    if (text === undefined) throw cannotConvert(name, `it has no ${file}`);
    const json = converting(name, () => ({ ...defaults, ...JSON.parse(text) }));
    const parsed = schema.safeParse(json);
    if (parsed.success) return parsed.data;
    const path = parsed.error.issues[0]?.path ?? [];
    const value = JSON.stringify(path.reduce((inner, key) => inner?.[key], json));
    const found = value === undefined ? "missing" : `${value.slice(0, 60)}, which is not supported`;
    throw cannotConvert(name, `${path.join(".")} in ${file} is ${found}`);
  }

  const config = await parse("config.json", configFile);
  const template = await read("chat_template.jinja");
  const settings = await parse("tokenizer_config.json", tokenizerSettings, { chat_template: template });
  const tokenizer = await parse("tokenizer.json", tokenizerFile);
  const headSize = config.head_dim ?? config.hidden_size / config.num_attention_heads;
  const family = config.model_type;
  const metadata: Metadata = {
    "general.architecture": ["string", family],
    "general.name": ["string", name],
    "general.file_type": ["u32", FILE_TYPES[quant]],
    "general.quantization_version": ["u32", 2],
    [`${family}.vocab_size`]: ["u32", config.vocab_size],
    [`${family}.context_length`]: ["u32", config.max_position_embeddings],
    [`${family}.embedding_length`]: ["u32", config.hidden_size],
    [`${family}.block_count`]: ["u32", config.num_hidden_layers],
    [`${family}.feed_forward_length`]: ["u32", config.intermediate_size],
    [`${family}.attention.head_count`]: ["u32", config.num_attention_heads],
    [`${family}.attention.head_count_kv`]: ["u32", config.num_key_value_heads ?? config.num_attention_heads],
    [`${family}.attention.key_length`]: ["u32", headSize],
    [`${family}.attention.value_length`]: ["u32", headSize],
    [`${family}.attention.layer_norm_rms_epsilon`]: ["f32", config.rms_norm_eps],
    [`${family}.rope.dimension_count`]: ["u32", headSize],
    [`${family}.rope.freq_base`]: ["f32", config.rope_parameters?.rope_theta ?? config.rope_theta],
    ...(family === "granite" && {
      "granite.attention.scale": ["f32", config.attention_multiplier],
      "granite.embedding_scale": ["f32", config.embedding_multiplier],
      "granite.residual_scale": ["f32", config.residual_multiplier],
      "granite.logit_scale": ["f32", config.logits_scaling],
    }),
    ...converting(name, () => describeTokenizer(tokenizer, settings, config.vocab_size)),
  };
  const { num_hidden_layers: layers, hidden_size: width, tie_word_embeddings: tied } = config;
  const heads = config.num_attention_heads + (config.num_key_value_heads ?? config.num_attention_heads);
  const inLayers = layers * width * (2 * heads * headSize + 3 * config.intermediate_size);
  const bytes = bytesOf(quant, inLayers) + bytesOf("Q8_0", config.vocab_size * width * (tied ? 1 : 2));
  return { name, quant, bytes, metadata, layers, headSize, tied };
}

function converting<T>(name: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw cannotConvert(name, messageOf(error));
  }
}

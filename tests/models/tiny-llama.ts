// A Llama model with seeded random weights, as Hugging Face would store it, and what it ought to compute.
import { loopback } from "../support/wire.ts";

const HEADS = 4;
const KV_HEADS = 2;
/** Not a multiple of 32, so that one matrix cannot be quantized. */
const INNER = 80;
const GRANITE = {
  attention_multiplier: 1 / 64,
  embedding_multiplier: 3,
  residual_multiplier: 0.22,
  logits_scaling: 4,
};
const THETA = 500;
const SPECIAL = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"];
/** With which node-llama-cpp has a model open a call, where its template knows of no tools. */
export const CALL = "||call:Ġ";
/** With which Granite often opens a call: its arguments come before the tool's name. */
export const GRANITE_CALL = '<|tool_call|>[{"arguments":';

const printable = (byte) => (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
const bytes = Array.from({ length: 256 }, (_, byte) => byte);
const hidden = bytes.filter((byte) => !printable(byte));
const letters = bytes.map((byte) => String.fromCharCode(printable(byte) ? byte : 256 + hidden.indexOf(byte)));
const TOKENS = [...SPECIAL, ...letters, "Ġt", "12", CALL, GRANITE_CALL, `]${GRANITE_CALL}`];

/** With a `favourite` token, the model writes that wherever it may. A `remark` is a comment in its chat template. */
export function tinyLlama({
  favourite,
  config = {},
  tokenizer = {},
  dtype = "BF16",
  width = 64,
  granite = false,
  remark = "",
} = {}) {
  const headSize = width / HEADS;
  const scales = granite ? GRANITE : { attention_multiplier: headSize ** -0.5 };
  let seed = 7;
  // Multiples of 1/512 below a half, which BF16 and F16 both hold exactly.
  const random = (size) => {
    seed = (seed * 48271) % 2147483647;
    return Math.round((seed / 2147483647 - 0.5) * size * 512) / 512;
  };
  const matrix = (rows, columns, size) =>
    Array.from({ length: rows }, () => Array.from({ length: columns }, () => random(size)));
  const norm = () => Array.from({ length: width }, () => 1 + Math.round(random(0.9) * 16) / 16);
  const layer = {
    input_layernorm: norm(),
    "self_attn.q_proj": matrix(width, width, 0.8),
    "self_attn.k_proj": matrix(KV_HEADS * headSize, width, 0.8),
    "self_attn.v_proj": matrix(KV_HEADS * headSize, width, 0.4),
    "self_attn.o_proj": matrix(width, width, 0.4),
    post_attention_layernorm: norm(),
    "mlp.gate_proj": matrix(INNER, width, 0.4),
    "mlp.up_proj": matrix(INNER, width, 0.4),
    "mlp.down_proj": matrix(width, INNER, 0.4),
  };
  const embedding = matrix(TOKENS.length, width, 0.5);
  const weights = {
    "model.embed_tokens": embedding,
    "model.norm": norm(),
    ...Object.fromEntries(Object.entries(layer).map(([name, values]) => [`model.layers.0.${name}`, values])),
  };
  if (favourite) {
    for (const row of embedding) row[0] = 16;
    weights.lm_head = matrix(TOKENS.length, width, 0.5);
    weights.lm_head[TOKENS.indexOf(favourite)][0] = 8;
  }

  const files = {
    "config.json": JSON.stringify({
      model_type: granite ? "granite" : "llama",
      ...(granite && GRANITE),
      hidden_size: width,
      intermediate_size: INNER,
      max_position_embeddings: 2048,
      num_attention_heads: HEADS,
      num_key_value_heads: KV_HEADS,
      num_hidden_layers: 1,
      rms_norm_eps: 1e-5,
      rope_theta: THETA,
      tie_word_embeddings: !favourite,
      vocab_size: TOKENS.length,
      ...config,
    }),
    "tokenizer.json": JSON.stringify({
      model: {
        type: "BPE",
        vocab: Object.fromEntries(TOKENS.map((text, id) => [text, id])),
        merges: ["Ġ t", ["1", "2"]],
      },
      added_tokens: SPECIAL.map((content, id) => ({ id, content, special: true })),
      pre_tokenizer: {
        type: "Sequence",
        pretokenizers: [
          { type: "Digits", individual_digits: true },
          { type: "ByteLevel", add_prefix_space: false },
        ],
      },
      ...tokenizer,
    }),
    "tokenizer_config.json": JSON.stringify({
      bos_token: SPECIAL[1],
      eos_token: { content: SPECIAL[2] },
      chat_template:
        `{# ${remark} #}` +
        "{% for m in messages %}<|im_start|>{{ m.role + '\n' + m.content }}<|im_end|>{{ '\n' }}{% endfor %}" +
        "{% if add_generation_prompt %}<|im_start|>{{ 'assistant\n' }}{% endif %}",
    }),
    "model.safetensors": safetensors(weights, dtype),
  };
  return { files, next: (tokens) => next(tokens, embedding, layer, weights["model.norm"], scales) };
}

function safetensors(weights, dtype) {
  const encode = {
    F32: (values) => Float32Array.from(values),
    BF16: (values) =>
      Uint16Array.from(new Uint32Array(Float32Array.from(values).buffer), (bits) => bits >>> 16),
    F16: (values) =>
      Uint16Array.from(new Uint32Array(Float32Array.from(values).buffer), (bits) =>
        bits << 1 === 0 ? 0 : ((bits >>> 16) & 0x8000) | (((bits & 0x7fffffff) >>> 13) - (112 << 10)),
      ),
  }[dtype];
  const header = { __metadata__: { format: "pt" } };
  let offset = 0;
  const data = Object.entries(weights).map(([name, values]) => {
    const part = Buffer.from(encode(values.flat()).buffer);
    const shape = Array.isArray(values[0]) ? [values.length, values[0].length] : [values.length];
    header[`${name}.weight`] = { dtype, shape, data_offsets: [offset, offset + part.length] };
    offset += part.length;
    return part;
  });
  const json = Buffer.from(JSON.stringify(header));
  return Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(json.length)).buffer), json, ...data]);
}

const dot = (a, b) => a.reduce((sum, value, at) => sum + value * b[at], 0);
const times = (matrix, vector) => matrix.map((row) => dot(row, vector));
const plus = (a, b) => a.map((value, at) => value + b[at]);
const normed = (x, scale) =>
  x.map((value, at) => (value * scale[at]) / Math.sqrt(dot(x, x) / x.length + 1e-5));
const scaled = (vector, factor = 1) => vector.map((value) => value * factor);

function softmax(values) {
  const powers = values.map(Math.exp);
  const sum = powers.reduce((a, b) => a + b);
  return powers.map((power) => power / sum);
}

/** In Transformers' layout: each element of a head turns with the one half a head away. */
function rotate(x, position) {
  const half = x.length / 2;
  return x.map((value, at) => {
    const angle = position * THETA ** (-(at % half) / half);
    return value * Math.cos(angle) + (at < half ? -x[at + half] : x[at - half]) * Math.sin(angle);
  });
}

/** The probability of each token coming next. */
function next(tokens, embedding, layer, finalNorm, scales) {
  const size = finalNorm.length / HEADS;
  const head = (vector, number) => vector.slice(number * size, (number + 1) * size);
  const embedded = tokens.map((token) => scaled(embedding[token], scales.embedding_multiplier));
  const added = (x, change) => plus(x, scaled(change, scales.residual_multiplier));
  const inputs = embedded.map((x) => normed(x, layer.input_layernorm));
  const [queries, keys, values] = ["q", "k", "v"].map((kind) =>
    inputs.map((input) => times(layer[`self_attn.${kind}_proj`], input)),
  );
  const attended = Array.from({ length: HEADS }, (_, number) => {
    const shared = Math.floor(number / (HEADS / KV_HEADS));
    const query = rotate(head(queries.at(-1), number), tokens.length - 1);
    const shares = softmax(
      keys.map((key, at) => dot(query, rotate(head(key, shared), at)) * scales.attention_multiplier),
    );
    return values.map((value, at) => head(value, shared).map((part) => part * shares[at])).reduce(plus);
  });
  const x = added(embedded.at(-1), times(layer["self_attn.o_proj"], attended.flat()));
  const inner = normed(x, layer.post_attention_layernorm);
  const up = times(layer["mlp.up_proj"], inner);
  const gated = times(layer["mlp.gate_proj"], inner).map(
    (gate, at) => (gate / (1 + Math.exp(-gate))) * up[at],
  );
  const logits = times(embedding, normed(added(x, times(layer["mlp.down_proj"], gated)), finalNorm));
  return softmax(scaled(logits, 1 / (scales.logits_scaling ?? 1)));
}

/** A model hub with the one repository `lab/tiny`. `intercept` may answer a request itself, and return true. */
export async function hub(files, intercept = () => false) {
  const requests = [];
  const url = await loopback((request, response) => {
    requests.push(request);
    if (intercept(request, response)) return;
    const body =
      request.url === "/api/models/lab/tiny"
        ? JSON.stringify({ siblings: Object.keys(files).map((rfilename) => ({ rfilename })) })
        : files[request.url.replace("/lab/tiny/resolve/main/", "")];
    if (body === undefined) response.writeHead(404).end();
    else response.writeHead(200, { "content-length": Buffer.byteLength(body) }).end(body);
  });
  return { url, requests };
}

// A tiny llama model of seeded random weights, as a GGUF v3 file, so that a real server runs with no download.

const WIDTH = 64;
const FEED_FORWARD = 128;
const HEADS = 2;
const ALIGNMENT = 32;
const CHAT_TEMPLATE =
  "{% for m in messages %}{{ '<|im_start|>' + m['role'] + '\\n' + m['content'] + '<|im_end|>\\n' }}{% endfor %}{% if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}{% endif %}";

/** GGUF's numbers for the types of values and of tokens. */
const VALUE = { uint32: 4, int32: 5, float32: 6, bool: 7, string: 8, array: 9 };
const TOKEN = { normal: 1, unknown: 2, control: 3, byte: 6 };

const SPECIAL_TOKENS = [
  { text: "<unk>", type: TOKEN.unknown },
  ...["<s>", "</s>", "<|im_start|>", "<|im_end|>"].map((text) => ({ text, type: TOKEN.control })),
  { text: "\u2581", type: TOKEN.normal },
];
const END_OF_TURN = 4;
const SPACE = 5;
/** One token for each byte. */
const VOCABULARY = [
  ...SPECIAL_TOKENS,
  ...Array.from({ length: 256 }, (_, byte) => ({
    text: `<0x${byte.toString(16).toUpperCase().padStart(2, "0")}>`,
    type: TOKEN.byte,
  })),
];

interface Tensor {
  name: string;
  shape: number[];
  data: Buffer;
}

/** The file's bytes: about 300 KB, and the same every time. */
export function makeGguf(): Buffer {
  const tensors = makeTensors();
  const entries = Object.entries(metadata());
  let offset = 0;
  const descriptions = tensors.flatMap(({ name, shape, data }) => {
    const description = [text(name), uint32(shape.length), ...shape.map(uint64), uint32(0), uint64(offset)];
    offset += data.length;
    return description;
  });
  const header = Buffer.concat([
    ...[Buffer.from("GGUF"), uint32(3), uint64(tensors.length), uint64(entries.length)],
    ...entries.flatMap(([key, value]) => [text(key), ...value]),
    ...descriptions,
  ]);
  return Buffer.concat([aligned(header), ...tensors.map(({ data }) => data)]);
}

function metadata(): Record<string, Buffer[]> {
  const number = (value: number): Buffer[] => [uint32(VALUE.uint32), uint32(value)];
  const string = (value: string): Buffer[] => [uint32(VALUE.string), text(value)];
  const no = [uint32(VALUE.bool), Buffer.of(0)];
  const perToken = (type: number, encode: (token: (typeof VOCABULARY)[number]) => Buffer): Buffer[] => [
    uint32(VALUE.array),
    uint32(type),
    uint64(VOCABULARY.length),
    ...VOCABULARY.map(encode),
  ];
  return {
    "general.architecture": string("llama"),
    "general.name": string("tiny-random"),
    "general.file_type": number(0),
    "llama.context_length": number(131_072),
    "llama.embedding_length": number(WIDTH),
    "llama.block_count": number(1),
    "llama.feed_forward_length": number(FEED_FORWARD),
    "llama.attention.head_count": number(HEADS),
    "llama.attention.head_count_kv": number(HEADS),
    "llama.attention.layer_norm_rms_epsilon": [uint32(VALUE.float32), float32s([1e-5])],
    "llama.rope.dimension_count": number(WIDTH / HEADS),
    "llama.vocab_size": number(VOCABULARY.length),
    "tokenizer.ggml.model": string("llama"),
    "tokenizer.ggml.tokens": perToken(VALUE.string, (token) => text(token.text)),
    "tokenizer.ggml.scores": perToken(VALUE.float32, () => float32s([0])),
    "tokenizer.ggml.token_type": perToken(VALUE.int32, (token) => uint32(token.type)),
    "tokenizer.ggml.unknown_token_id": number(0),
    "tokenizer.ggml.bos_token_id": number(1),
    "tokenizer.ggml.eos_token_id": number(END_OF_TURN),
    "tokenizer.ggml.add_bos_token": no,
    "tokenizer.ggml.add_space_prefix": no,
    "tokenizer.chat_template": string(CHAT_TEMPLATE),
  };
}

function makeTensors(): Tensor[] {
  let seed = 42;
  const random = (): number => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return seed / 2 ** 31 - 1;
  };
  const small = (): number => random() * 0.02;
  const one = (): number => 1;
  const perToken = [WIDTH, VOCABULARY.length];
  // Column 0 of every embedding is 1 and dominates the norm, so column 0 of the output layer acts as a bias.
  return [
    tensor("token_embd", perToken, (column) => (column === 0 ? 1 : random() * 0.05)),
    ...["attn_norm", "ffn_norm"].map((name) => tensor(`blk.0.${name}`, [WIDTH], one)),
    ...["attn_q", "attn_k", "attn_v", "attn_output"].map((name) => tensor(`blk.0.${name}`, [WIDTH, WIDTH], small)),
    ...["ffn_gate", "ffn_up"].map((name) => tensor(`blk.0.${name}`, [WIDTH, FEED_FORWARD], small)),
    tensor("blk.0.ffn_down", [FEED_FORWARD, WIDTH], small),
    tensor("output_norm", [WIDTH], one),
    tensor("output", perToken, (column, token) => (column === 0 ? biasOf(token) / Math.sqrt(WIDTH) : random() * 0.2)),
  ];
}

/** Favours printable ASCII, and what closes a string, a list or the turn, so that replies end soon. */
function biasOf(token: number): number {
  if (token === END_OF_TURN || token === SPACE) return 1;
  const byte = token - SPECIAL_TOKENS.length;
  if (byte < 0x21 || byte > 0x7e) return -12;
  const character = String.fromCharCode(byte);
  if (character === '"') return 1.8;
  if (character === "]") return 0.8;
  return /[a-z{},]/.test(character) ? 0.5 : -1;
}

function tensor(name: string, shape: number[], fill: (column: number, row: number) => number): Tensor {
  const [columns = 1, rows = 1] = shape;
  const values = Array.from({ length: columns * rows }, (_, at) => fill(at % columns, Math.floor(at / columns)));
  return { name: `${name}.weight`, shape, data: aligned(float32s(values)) };
}

function aligned(bytes: Buffer): Buffer {
  return Buffer.concat([bytes], Math.ceil(bytes.length / ALIGNMENT) * ALIGNMENT);
}

function uint32(value: number): Buffer {
  return Buffer.from(Uint32Array.of(value).buffer);
}

function uint64(value: number): Buffer {
  return Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
}

function float32s(values: number[]): Buffer {
  return Buffer.from(Float32Array.from(values).buffer);
}

function text(value: string): Buffer {
  return Buffer.concat([uint64(Buffer.byteLength(value)), Buffer.from(value)]);
}

# The papers' sizes of text and vocabulary, streamed from the Hub. It needs GPUs, and has not been run whole.
seed: 0

languages: [en, sr, fi, hu, et, tr, it, fa, zh, th, ur, am, vi]
# SampoNLP trained on Wikipedia, so Finnish, Hungarian and Estonian have nothing else.
general_sources:
  [
    fineweb-en, fineweb-sr, wikipedia-fi, wikipedia-hu, wikipedia-et, fineweb-tr, fineweb-it,
    fineweb-fa, fineweb-zh, fineweb-th, fineweb-ur, fineweb-am, fineweb-vi,
  ]
domain_sources: [legal-sr]
source_bytes: 4_000_000_000

designs: [bpe-words, unigram-words]
sizes: [8192, 32_768, 65_536, 131_072]
tokenizer_bytes: 500_000_000

reference_tokenizers:
  - openai-community/gpt2@607a30d783dfa663caf39e06633721c8d4cfcd7e
  - google-bert/bert-base-multilingual-cased@3f076fdb1ab68d5b2880cb87a0886f315b8146f8
  - FacebookAI/xlm-roberta-base@e73636d4f797dec63c3081bb6ed5c7b0bb3f2089
metric_bytes: 50_000_000
pinned_data: true
timtc: true

adaptation:
  domain_language: sr
  mixture_bytes: 50_000_000
  respelling: Latin script
  compared:
    - FacebookAI/xlm-roberta-base@e73636d4f797dec63c3081bb6ed5c7b0bb3f2089
    - google-bert/bert-base-multilingual-cased@3f076fdb1ab68d5b2880cb87a0886f315b8146f8
    - jerteh355_tokenizer.json
    - modernbertic.json
    - classla/bcms-bertic
  selection_bytes: [100_000, 300_000, 1_000_000, 3_000_000]
  added_entries: [1000, 5000, 19_743]
  masked_size: 50_265
  masked_bytes: 50_000_000
  masked_recipe:
    {width: 512, layers: 6, heads: 8, feed_forward_width: 2048, context: 1024, windows_per_step: 64, steps: 8000}

morphology:
  lexicon_languages: [hu, fi, et]
  grid: [8000, 16_000, 24_000, 32_000, 48_000, 64_000, 80_000, 96_000, 128_000, 150_000, 192_000, 256_000]
  thinned_words: [1_000_000, 10_000_000]
  morph_sizes: [16_000, 64_000]
  morph_bytes: 200_000_000

precision: bfloat16
processes: auto
checkpoint_steps: 500

# About 130M parameters at 32,768 entries, and a billion tokens. The rates are usual ones, and were not tuned.
model_bytes: 1_000_000_000
recipe: &recipe
  width: 768
  layers: 14
  heads: 12
  feed_forward_width: 2304
  rotary_base: 10_000
  context: 1024
  context_unit: tokens
  windows_per_step: 256
  windows_at_once: 16
  steps: 4000
  warmup_steps: 100
  trunk_rate: 0.01
  newton_schulz_steps: 5
  embedding_deviation: 0.03
  embedding_rate: 0.004
replicated: [bpe-words-32768]

# About 350M.
deep:
  deep_languages: [en, fi, fa, th]
  deep_tokenizers: [bpe-words-8192, bpe-words-32768, bpe-words-131072, unigram-words-8192, unigram-words-32768, unigram-words-131072]
  deep_bytes: 1_200_000_000
  deep_recipe: {<<: *recipe, width: 1024, layers: 24, heads: 16, feed_forward_width: 2880, windows_at_once: 8, steps: 6000}

evaluation_bytes: 5_000_000
task_items: 100_000

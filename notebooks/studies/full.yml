# Thirteen languages of pinned text. docs/studies.md describes every parameter, and docs/data.md the sources.
seed: 0

languages: [en, sr, fi, hu, et, tr, it, fa, zh, th, ur, am, vi]
general_sources:
  [
    wiki-en, web-en, sentences-en, childes-en,
    novels-sr, web-sr, excerpts-sr,
    wiki-fi, government-fi, web-fi, sentences-fi,
    novels-hu, web-hu, sentences-hu,
    legal-et, web-et, sentences-et,
    wiki-tr, wikiner-tr, web-tr, sentences-tr,
    novels-it, web-it, sentences-it,
    wiki-fa, web-fa, sentences-fa, health-fa,
    wiki-zh, web-zh, sentences-zh,
    government-th, web-th,
    web-ur, excerpts-ur, sentences-ur, health-ur,
    wiki-am, web-am, excerpts-am, health-am,
    wiki-vi, web-vi,
  ]
domain_sources: [legal-sr]

# Five designs and a control in each language, with every algorithm and every pre-tokenizer among them.
# unigram-cross_space and wordpiece-words are held back from en, fi, fa and th, on which the forecast is designed.
designs: [bpe-words, bpe-space_digit, unigram-space_digit, unigram-cross_space, wordpiece-words, control-cross_space]
designs_by_language:
  en: [bpe-words, bpe-cross_space, unigram-words, unigram-space_digit, wordpiece-space_digit, control-cross_space]
  fi: [bpe-words, bpe-space_digit, unigram-words, morph-words, wordpiece-cross_space, control-cross_space]
  fa: [bpe-words, bpe-cross_space, unigram-space_digit, wordpiece-space_digit, wordpiece-cross_space, control-cross_space]
  th: [bpe-words, bpe-space_digit, bpe-cross_space, unigram-words, wordpiece-space_digit, control-cross_space]
  hu: [bpe-words, bpe-space_digit, unigram-cross_space, morph-words, wordpiece-words, control-cross_space]
  et: [bpe-words, unigram-cross_space, morph-words, wordpiece-words, wordpiece-space_digit, control-cross_space]
  tr: [bpe-words, bpe-cross_space, unigram-cross_space, wordpiece-words, wordpiece-space_digit, control-cross_space]
  ur: [bpe-words, bpe-cross_space, unigram-cross_space, wordpiece-words, wordpiece-space_digit, control-cross_space]
  zh: [bpe-words, unigram-space_digit, unigram-cross_space, wordpiece-words, wordpiece-cross_space, control-cross_space]
  vi: [bpe-words, bpe-space_digit, unigram-cross_space, wordpiece-words, wordpiece-cross_space, control-cross_space]
sizes: [1536, 4096, 10_240]
tokenizer_bytes: 2_000_000

reference_tokenizers:
  - openai-community/gpt2@607a30d783dfa663caf39e06633721c8d4cfcd7e
  - google-bert/bert-base-multilingual-cased@3f076fdb1ab68d5b2880cb87a0886f315b8146f8
  - FacebookAI/xlm-roberta-base@e73636d4f797dec63c3081bb6ed5c7b0bb3f2089
metric_bytes: 1_000_000
pinned_data: true
timtc: true

adaptation:
  domain_language: sr
  mixture_bytes: 40_000_000
  respelling: Latin script
  compared:
    - FacebookAI/xlm-roberta-base@e73636d4f797dec63c3081bb6ed5c7b0bb3f2089
    - google-bert/bert-base-multilingual-cased@3f076fdb1ab68d5b2880cb87a0886f315b8146f8
    - jerteh355_tokenizer.json
    - modernbertic.json
    - classla/bcms-bertic
  selection_bytes: [100_000, 300_000, 1_000_000, 3_000_000]
  added_entries: [1000, 5000, 19_743]
  masked_size: 8000
  masked_bytes: 40_000_000
  masked_words: 20_000
  masked_recipe:
    width: 128
    heads: 4
    feed_forward_width: 256
    rotary_base: 100
    context: 160
    windows_per_step: 80
    steps: 2400
    trunk_rate: 0.025
    embedding_rate: 0.01

morphology:
  lexicon_languages: [hu, fi, et]
  word_counts: lists
  grid: [8000, 16_000, 24_000, 32_000, 48_000, 64_000, 80_000, 96_000, 128_000, 150_000, 192_000, 256_000]
  unigram_grid: [8000, 16_000, 32_000, 64_000, 128_000, 192_000, 256_000]
  thinned_words: [300_000, 1_000_000, 10_000_000]
  morph_sizes: [4000, 16_000]
  morph_bytes: 10_000_000
  morfessor: true

model_bytes: 1_200_000
recipe: {rotary_base: 300, windows_per_step: 32, steps: 1500, weight_decay: 0.11}
replicated: [bpe-words-4096]

# Eight times the operations.
deep:
  deep_languages: [en]
  deep_tokenizers:
    [
      bpe-words-1536, bpe-words-4096, bpe-words-10240,
      bpe-cross_space-1536, bpe-cross_space-4096, bpe-cross_space-10240,
      unigram-words-1536, unigram-words-4096, unigram-words-10240,
      wordpiece-space_digit-1536, wordpiece-space_digit-4096, wordpiece-space_digit-10240,
    ]
  deep_bytes: 4_000_000
  deep_recipe:
    width: 160
    layers: 3
    heads: 5
    feed_forward_width: 320
    rotary_base: 300
    windows_per_step: 48
    steps: 3250
    trunk_rate: 0.009
    embedding_rate: 0.015
    weight_decay: 0.09

evaluation_bytes: 200_000
task_items: 600

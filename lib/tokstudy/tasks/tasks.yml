# The benchmarks. docs/tasks.md describes the fields, and how to add a task of your own.
# A task exists in each language for which its source has files, unless `languages` names fewer.

blimp:
  family: acceptability
  source: blimp
  choices: [" {sentence_good}", " {sentence_bad}"]
  credit: Warstadt et al. 2020
zorro:
  family: acceptability
  source: zorro
  reader: zorro
  choices: [" {good}", " {bad}"]
  credit: Huebner et al. 2021
multiblimp:
  family: acceptability
  source: multiblimp
  choices: ["{sen}", "{wrong_sen}"]
  credit: Jumelet et al. 2025 (a third party's copy, not compared with the original)
turblimp:
  family: acceptability
  source: turblimp
  choices: ["{good_sentence}", "{bad_sentence}"]
  credit: Başar et al. 2025
zhoblimp:
  family: acceptability
  source: zhoblimp
  reader: archive
  choices: ["{sentence_good}", "{sentence_bad}"]
  credit: Liu et al. 2024
agreement:
  family: acceptability
  source: ud
  reader: agreement
  languages: [it, fa, ur, sr, fi, hu, et]
  choices: ["{good}", "{bad}"]
  credit: the Universal Dependencies treebanks
word_order:
  family: acceptability
  source: text
  reader: word_order
  languages: [en, am, vi]
  choices: ["{good}", "{bad}"]
  credit: the study's test text

lambada:
  family: nlu
  kind: completion
  source: lambada
  reader: lambada
  context: "{passage}"
  choices: [" {word}"]
  credit: Paperno et al. 2016, in OpenAI's version
sib200:
  family: nlu
  kind: probe
  source: sib200
  reader: sib200
  choices: ["{text}"]
  answer: topic
  credit: Adelani et al. 2024; sentences from FLORES-200
parsinlu_entailment:
  family: nlu
  source: parsinlu_entailment
  reader: parsinlu
  context: "{sent1}، درست است؟"
  choices: [" بله، {sent2}", " خیر، {sent2}", " همچنین، {sent2}"]
  answer: answer
  credit: Khashabi et al. 2021

copa:
  family: reasoning
  source: copa
  reader: copa
  context: "{premise} {connective}"
  choices: [" {choice1}", " {choice2}"]
  answer: label
  credit: Roemmele et al. 2011; XCOPA, Ponti et al. 2020; HuCoPA, NYTK; Serbian, CLARIN.SI
piqa:
  family: reasoning
  source: piqa
  reader: piqa
  context: "Question: {goal}\nAnswer:"
  choices: [" {sol1}", " {sol2}"]
  answer: label
  credit: Bisk et al. 2020
wsc273:
  family: reasoning
  source: wsc273
  each: context_options
  context: "{each}"
  choices: [" {continuation}"]
  answer: gold
  credit: Levesque et al. 2012, in MosaicML's copy

arc_easy:
  family: knowledge
  source: arc_easy
  each: choices
  context: "{query}\nAnswer:"
  choices: [" {each}"]
  answer: gold
  credit: Clark et al. 2018, in MosaicML's copy
bmlama:
  family: knowledge
  source: bmlama
  reader: bmlama
  each: sentences
  choices: ["{each}"]
  answer: answer
  credit: Qi et al. 2023
xquad:
  family: knowledge
  source: xquad
  reader: xquad
  each: answers
  context: "{paragraph} {question}"
  choices: [" {each}"]
  answer: answer
  cluster: paragraph
  credit: Artetxe et al. 2020

cute_choice:
  family: orthographic
  source: cute
  reader: cute_choice
  each: options
  context: "{prompt}"
  choices: [" {each}"]
  answer: answer
  credit: Edman et al. 2024, with our prompts
cute_edit:
  family: orthographic
  kind: completion
  source: cute
  reader: cute_edit
  context: "{prompt}"
  choices: [" {label}"]
  credit: Edman et al. 2024, with our prompts
misspelling:
  family: orthographic
  source: words
  reader: misspelling
  choices: [" {word}", " {misspelled}"]
  credit: the words of the treebanks, or else of the study's test text
spelling_out:
  family: orthographic
  source: words
  reader: spelling_out
  context: "{word} ="
  choices: [" {letters}", " {other_letters}"]
  credit: the words of the treebanks, or else of the study's test text

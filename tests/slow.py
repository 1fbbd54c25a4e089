"""The metrics as their definitions are written, on the library's own encoding of whole texts."""

import math
import statistics
import unicodedata
from collections import Counter, defaultdict
from functools import cache
from itertools import pairwise

import numpy as np
import tokenizers
from scipy import integrate, stats


@cache
def _backend(tokenizer):
    backend = tokenizers.Tokenizer.from_str(tokenizer.json)
    backend.encode_special_tokens = True
    return backend


def metrics(tokenizer, texts):
    rows = [_backend(tokenizer).encode(text, add_special_tokens=False).ids for text in texts]
    by_id = Counter(token for row in rows for token in row)
    counts = sorted(by_id.values(), reverse=True)
    pairs = list(Counter(pair for row in rows for pair in pairwise(row)).values())
    n, size = sum(counts), _backend(tokenizer).get_vocab_size()
    expected = {
        "vocab_size": size,
        "n_tokens": n,
        "encoding_length": n / len(texts),
        "fertility": n / sum(len(text.split()) for text in texts),
        "compression_ratio_global_mean": len("".join(texts).encode()) / n,
        "avg_chars_per_token": len("".join(texts)) / n,
        "unigram_entropy": stats.entropy(counts, base=2),
        "bigrams_entropy": stats.entropy(pairs, base=2) if pairs else math.nan,
        "renyi_efficiency_a_1": stats.entropy(counts, base=size),
        "renyi_efficiency_a_2": -math.log(sum((count / n) ** 2 for count in counts), size),
        "renyi_efficiency_a_2_5": math.log(sum((count / n) ** 2.5 for count in counts), size) / -1.5,
        "average_token_rank": sum(rank * count for rank, count in enumerate(counts, 1)) / n,
        "vocabulary_utilization": len(counts) / size,
        "type_token_ratio": len(counts) / n,
        "bigram_entropy": _evenness(rows, 1),
        "trigram_entropy": _evenness(rows, 2),
        **_u_metrics(tokenizer, texts, by_id),
    }
    if len(counts) > 1:
        x, y = np.log(np.arange(len(counts)) + 1), np.log(counts)
        line = stats.linregress(x, y)
        expected["AUC_zipf"], expected["SLOPE_zipf"] = integrate.simpson(y, x=x), line.slope
        expected["POWER_LAW_MAE_zipf"] = np.abs(y - line.slope * x - line.intercept).mean()
    surfaces = [tokenizer.surfaces[token] for row in rows for token in row]
    if b"".join(surfaces) == "".join(texts).encode():
        expected |= {"lost_share": 0, **_utf8(surfaces, "".join(texts))}
    elif tokenizer.splits_at_spaces:
        words = " ".join(texts).split(" ")
        expected["lost_share"] = sum(_lost(tokenizer, word) for word in words) / len(
            "".join("".join(words).split()).encode()
        )
    return expected


def _lost(tokenizer, word):
    ids = _backend(tokenizer).encode(word, add_special_tokens=False).ids
    back = b"".join(tokenizer.surfaces[token] for token in ids).decode(errors="ignore")
    word, back = "".join(word.split()), "".join(back.split())
    gone = "".join((Counter(word) - Counter(back)).elements())
    if not gone and len(word) == len(back):
        gone = "".join(was for was, now in zip(word, back, strict=True) if was != now)
    return len(gone.encode())


def _evenness(rows, length):
    followers = defaultdict(Counter)
    for row in rows:
        for place in range(length, len(row)):
            followers[tuple(row[place - length : place])][row[place]] += 1
    kept = [list(counts.values()) for counts in followers.values() if counts.total() >= 3]
    evenness = [stats.entropy(counts, base=len(counts)) if len(counts) > 1 else 0 for counts in kept]
    return _mean(evenness, list(map(sum, kept)))


def _utf8(surfaces, text):
    character_at = [index for index, character in enumerate(text) for _ in character.encode()]
    start, n_whole, n_crossing, split = 0, 0, 0, set()
    for surface in surfaces:
        touched = Counter(character_at[start : start + len(surface)])
        partial = {index for index, n_bytes in touched.items() if n_bytes < len(text[index].encode())}
        n_whole, n_crossing = n_whole + (not partial), n_crossing + bool(partial and len(touched) > 1)
        start, split = start + len(surface), split | partial
    n_long = sum(not character.isascii() for character in text)
    return {
        "utf8_completeness": n_whole / len(surfaces),
        "utf8_boundary_crossing": n_crossing / len(surfaces),
        "utf8_char_split": len(split) / n_long if n_long else math.nan,
    }


def u_terms(texts, strings):
    words = [word for text in texts for word in text.lower().split()]
    letters, pairs = Counter("".join(words)), Counter(pair for word in words for pair in pairwise(word))
    left, right, longest = defaultdict(Counter), defaultdict(Counter), max(map(len, strings))
    for word in words:
        for start in range(len(word)):
            for stop in range(start + 2, min(len(word), start + longest) + 1):
                if (string := word[start:stop]) in strings:
                    left[string].update(word[max(start - 1, 0) : start])
                    right[string].update(word[stop : stop + 1])
    n_pairs = pairs.total()

    def nats(counts):
        return -sum(count / counts.total() * math.log(count / counts.total()) for count in counts.values())

    return {
        string: (
            min(math.log(pairs[a, b] * n_pairs / letters[a] / letters[b]) for a, b in pairwise(string)),
            min(nats(left[string]), nats(right[string])),
        )
        for string in left
        if left[string] and right[string]
    }


def _u_metrics(tokenizer, texts, by_id):
    def scripts_in(text):
        return [unicodedata.name(letter, "UNNAMED").split()[0] for letter in text if letter.isalpha()]

    strings = {
        token: surface.decode().strip().lower()
        for token, surface in enumerate(tokenizer.surfaces)
        if surface.decode(errors="ignore").encode() == surface
    }
    terms, letters = u_terms(texts, set(strings.values())), Counter(scripts_in(" ".join(texts).lower()))
    scripts = {script for script, count in letters.items() if count / letters.total() >= 0.1}
    everywhere = [token for token, string in strings.items() if string in terms]
    in_script = [token for token in everywhere if set() < set(scripts_in(strings[token])) <= scripts]
    expected = {}
    for suffix, scored in (("", in_script), ("_all_scripts", everywhere)):
        pmi, nats = [terms[strings[token]][0] for token in scored], [terms[strings[token]][1] for token in scored]
        u, counts = [a + 4 * b for a, b in zip(pmi, nats, strict=True)], [by_id[token] for token in scored]
        values = {"u_scored": len(u), "u_coverage": sum(counts) / by_id.total(), "u_mean": math.nan}
        if len(u) >= 100:
            values |= {
                "u_mean": statistics.fmean(u),
                "u_median": statistics.median(u),
                "u_mean_weighted": _mean(u, counts),
                "u_mean_log_weighted": _mean(u, [math.log(1 + count) for count in counts]),
                "u_pmi_mean": statistics.fmean(pmi),
                "u_entropy_mean": statistics.fmean(nats),
            }
        expected |= {name + suffix: value for name, value in values.items()}
    return expected


def _mean(values, weights):
    return statistics.fmean(values, weights) if sum(weights) else math.nan


def count_affixes(strings):
    distinct = set(strings) - {b""}
    return sum(any(a != b and (b.startswith(a) or b.endswith(a)) for b in distinct) for a in distinct)

"""Text that tends to break tokenizers, for property tests."""

from hypothesis import strategies as st

FRAGMENTS = [
    *" \t\n\r\x00\x1f\x85\xa0\u2003\u2028\u3000\u200c\u200d\ufeff\u0301\u0600¨▁‿Ġ#^＾'.,-17é雪ﬁ²İΣ😀",
    *["  ", " ", " ^", " the", "the", "ing", "'s", "2024", "##", "<0x41>", "</s>", "<unk>", "[CLS]"],
    *["<|endoftext|>", "<|start of text|>", "ሰላም", "แมวกินปลา", "किताब", "می\u200cروم", "x" * 140],
]
awkward_text = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=14).map("".join)
awkward_corpus = st.lists(awkward_text.filter(str.strip), min_size=1, max_size=5)

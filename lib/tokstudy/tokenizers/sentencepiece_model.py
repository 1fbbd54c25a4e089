"""The tokenizer protocol over a SentencePiece model, which its own library encodes."""

from collections.abc import Sequence
from hashlib import sha256

from sentencepiece import SentencePieceProcessor

from tokstudy.core.files import Files
from tokstudy.tokenizers.protocol import Saveable, Tokens


class SentencePieceTokenizer(Saveable):
    merges = None  # even its BPE keeps scores, not merges
    splits_at_spaces = False  # Unigram's rounding depends on all the text before a word

    def __init__(self, name: str, model: bytes) -> None:
        self.name, self._model = name, model
        self._processor = processor = SentencePieceProcessor(model_proto=model)
        self.fingerprint = sha256(model).hexdigest()
        self.vocab_size = processor.get_piece_size()
        if not self.vocab_size:
            raise ValueError("it has no pieces")
        self.unknown_id = processor.unk_id()
        self.special_ids = frozenset([self.unknown_id, *filter(processor.is_control, range(self.vocab_size))])
        self.surfaces = [self._surface(index, piece) for index, piece in enumerate(self.entries())]

    def _surface(self, index: int, piece: str) -> bytes:
        if self._processor.is_byte(index):
            return bytes.fromhex(piece[3:5])
        return b"" if index in self.special_ids else piece.replace("▁", " ").encode()

    def __reduce__(self) -> tuple[object, tuple[str, bytes]]:
        return type(self), (self.name, self._model)

    def entries(self) -> list[str]:
        return self._processor.id_to_piece(list(range(self.vocab_size)))

    def frame(self) -> tuple[list[int], list[int]]:
        return [], []

    def encode(self, texts: Sequence[str]) -> Tokens:
        return Tokens.collect(texts, lambda batch: map(self._processor.encode, batch))

    def encode_with_offsets(self, text: str) -> tuple[list[int], list[tuple[int, int]]]:
        encoding = self._processor.encode(text, return_type="offset_mapping", return_bytes=True)
        ids, claimed, spans, covered = encoding["ids"], encoding["offsets"], [], 0
        for place, (start, end) in enumerate(claimed):
            # The last byte of a character claims all of it, and those before it nothing.
            if start == end and self._processor.is_byte(ids[place]):
                end = min(max(start, covered) + 1, max(stop for _, stop in claimed[place : place + 4]))
            spans.append((max(start, covered), covered := max(end, covered)))
        return ids, spans

    def decode(self, ids: list[int]) -> str:
        return self._processor.decode([index for index in ids if index not in self.special_ids]) or ""

    def files(self) -> Files:
        return {"tokenizer.model": self._model}

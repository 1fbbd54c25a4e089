"""Suites of models that others trained: their published scores and, where there are any, their tokenizers."""

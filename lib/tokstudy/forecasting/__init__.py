"""Forecasting a model's bits per byte from its tokenizer and some text."""

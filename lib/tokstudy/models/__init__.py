"""Language models: small Llamas and an n-gram, trained and scored alike for every tokenizer."""

# What each notebook needs and what it writes under outputs/<study>/.
# A notebook that does not write all that is listed here fails the run.
01_data:
  folders: [data]
  tables: [corpus]
  figures: [splits]
03_tokenizer_training:
  needs: [01_data]
  folders: [tokenizers]
  tables: [tokenizers]
  figures: [entry_lengths]
04_intrinsic_metrics:
  needs: [03_tokenizer_training]
  tables: [metrics]
  figures: [compression, zipf, redundancy]
07_model_training:
  needs: [03_tokenizer_training]
  folders: [models]
  tables: [models]
  figures: [learning_curves]
08_model_evaluation:
  needs: [07_model_training]
  tables: [scores, document_bits]
  figures: [bits_per_byte]
09_correlation_regression:
  needs: [04_intrinsic_metrics, 08_model_evaluation]
  tables: [correlations, regressions, seed_noise]
  figures: [correlations, scatter]

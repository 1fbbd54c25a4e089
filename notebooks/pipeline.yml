# What each notebook needs and what it writes under outputs/<study>/.
# A notebook that does not write all that is listed here fails the run. With the pinned data, some write more.
01_data:
  folders: [data]
  pools_languages: [credits]
  tables: [corpus, sources, credits]
  figures: [splits]
02_morpheme_lexicons:
  needs: [01_data]
  only_with: morphology
  pools_languages: [claims]
  folders: [lexicons]
  tables: [lexicon_sizes, claims]
  figures: [scores]
03_tokenizer_training:
  needs: [01_data]
  folders: [tokenizers]
  tables: [tokenizers]
  figures: [entry_lengths]
04_intrinsic_metrics:
  needs: [03_tokenizer_training]
  pools_languages: [claims]
  tables: [metrics, extra_metrics, corrections, forecast_signals, further_signals, claims]
  figures: [compression, zipf, redundancy, corpus_size, corrections]
05_domain_adaptation:
  needs: [01_data]
  only_with: adaptation
  follows_models: [domain_models, domain_model_gains]
  folders: [domain]
  tables:
    - claims
    - domain
    - domain_comparison
    - domain_tests
    - domain_sweep
    - domain_selection
    - domain_spelling
    - domain_extension
    - domain_models
    - domain_model_gains
  figures: [example_lengths, by_length, by_frequency, savings, sweep, selection, extension, masked]
06_vocabulary_size:
  needs: [02_morpheme_lexicons]
  only_with: morphology
  pools_languages: [claims]
  tables: [vocabulary_curves, vocabulary_range, vocabulary_cost, morph_tokenizer, claims]
  figures: [curves, dependence, cost]
07_model_training:
  needs: [03_tokenizer_training]
  only_with: model_languages
  follows_models: true
  folders: [models]
  tables: [models, learning_curves]
  figures: [learning_curves]
08_model_evaluation:
  needs: [07_model_training]
  pools_languages: [seed_noise]
  follows_models: true
  folders: [items]
  tables: [scores, validation, tasks, seed_noise]
  figures: [bits_per_byte, gains, tasks]
09_correlation_regression:
  needs: [04_intrinsic_metrics, 08_model_evaluation]
  pools_languages: true
  follows_models: true
  tables: [tokenizer_effects, correlations, regressions, pairs, calibration, claims]
  figures: [effects, correlations, distribution, by_language, by_task, u_by_script, vocabulary_size]
10_prediction:
  needs: [04_intrinsic_metrics, 08_model_evaluation]
  pools_languages: true
  follows_models: true
  tables: [metrics, forecasts, forecast_accuracy, forecast_errors, forecast_rivals]
  figures: [forecasts, rivals, headline]
11_recommendation:
  needs: [01_data]
  only_with: adaptation
  folders: [report]
  tables: [recommendation]
  figures: [candidates, sizes]

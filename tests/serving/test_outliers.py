def test_close_ngram_match_is_no_outlier_despite_a_distant_embedding(workspace, tuned_workflow, job, monkeypatch):
    record = workspace.workflow_service.get_workflow("Tickets")
    config = workspace.version_service.get_version(record).config
    pipeline = workspace.pipeline_factory.get_pipeline(record)
    index = pipeline.get_review_index(config, job)
    monkeypatch.setattr(index, "_outlier_threshold", 2)  # Every embedding is now distant.
    misspelled_text = pipeline.get_training_context(config.train_set_digest).examples[0].input + "x"
    assert index.detect_outliers([misspelled_text, "zebras migrate in spring"], job) == [False, True]

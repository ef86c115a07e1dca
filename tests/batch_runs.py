"""Creates batch runs without any user interface."""

from tunewell.formats.tables.table import Table


def predict_texts(workspace, job, texts, source=None):
    """Return a finished batch run of the Tickets workflow on `texts`, made without the window."""
    table = Table(["text"], [[text] for text in texts], list(range(1, len(texts) + 1)))
    run = workspace.batch_service.create_batch_run("Tickets", table, source)
    return workspace.batch_service.execute_batch_run(run.id, job)

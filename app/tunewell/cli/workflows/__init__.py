"""`tunewell workflow`."""

from tunewell.cli.parameters import create_command_group
from tunewell.cli.workflows import definition, inspection, labels, learning, prediction, transfer, tuning

app = create_command_group("Make, tune, approve and run workflows.")
app.command("list")(inspection.list_workflows)
app.command("create")(definition.create_workflow)
app.command("change")(definition.change_workflow)
app.command("confirm")(definition.confirm_workflow)
app.command("tune")(tuning.run_round)
app.command("approve")(tuning.approve_recommendation)
app.command("run")(prediction.predict_file)
app.command("counts")(prediction.show_counts)
app.command("learn")(learning.apply_data_update)
app.command("labels")(labels.manage_labels)
app.command("suspects")(labels.list_suspects)
app.command("topics")(labels.list_topics)
app.command("next")(learning.save_next_rows)
app.command("curve")(learning.show_learning_curve)
app.command("aim")(prediction.update_review_target)
app.command("rollback")(tuning.roll_back_version)
app.command("show")(inspection.show_workflow)
app.command("report")(inspection.save_report)
app.command("export")(transfer.export_workflow)
app.command("import")(transfer.import_workflow)
app.command("delete")(definition.delete_workflow)

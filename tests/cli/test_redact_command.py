from pathlib import Path

from tests.cli.conftest import CONSENT


def test_redact_saves_a_copy_lists_doubtful_terms_and_stores_corrections_only_with_consent(cli, fake_recognizer):
    Path("notes.csv").write_text("Message,Contact\nAsk Jasmine about Wren,ada@example.org\n")
    result = cli.run_json("redact notes.csv --out safe.csv --input Message --header --review")
    assert (result["rows"], result["doubtful"], result["key"]) == (1, 1, None)
    assert "“Jasmine” -> [PERSON_1]" in cli.stderr
    cli.run_text("redact notes.csv --out safe.csv --keep Jasmine --yes", exit_status=2)
    cli.run_json(f"redact notes.csv --out safe.csv --header --keep Jasmine --hide wren --key key.csv {CONSENT}")
    assert "Ask Jasmine about [PRIVATE_1],[EMAIL_1]" in Path("safe.csv").read_text()
    assert "[PRIVATE_1],Wren" in Path("key.csv").read_text()
    assert cli.run_json("redact notes.csv --out notes.csv", exit_status=1)["code"] == "output_is_source"

"""Files of version 0.1.0 whose tables are read differently today. The results keep only the keys that matter here."""

import json
from pathlib import Path

import pytest

import gd_regression as gd

STORED = Path(__file__).parent / "format_1"
CASES = [json.loads(line) for line in (STORED / "misread.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_a_stored_result_replays_to_its_own_numbers_and_so_does_the_replay(cli, write, case):
    write("t.csv", case["table"])
    stored = case["result"]
    for source in (write("results.json", json.dumps(stored)), "again/results.json"):
        result = cli("fit", source, "--out", "again", "--json").json
        assert result["data"].items() >= stored["data"].items()
        for key, value in stored["closed_form"].items():
            assert result["closed_form"][key] == pytest.approx(value)


def test_a_table_that_has_really_changed_is_refused(refused, write):
    write("t.csv", CASES[0]["table"].replace("-999", "4"))
    assert "has changed" in refused("fit", write("results.json", json.dumps(CASES[0]["result"])))


def test_data_reads_the_table_as_it_is_read_today(refused, write):
    write("t.csv", CASES[0]["table"])
    assert "--missing" in refused("fit", write("results.json", json.dumps(CASES[0]["result"])), "--data", "t.csv")


def test_a_stored_model_without_an_intercept_predicts_what_it_did():
    assert gd.predict(STORED / "no_intercept.json", {"soil": ["clay", "loam"]}).predictions == pytest.approx([0, 21])


def test_today_each_level_of_the_first_category_has_its_own_coefficient():
    x = {"soil": ["clay", "clay", "loam", "loam"], "side": ["east", "west"] * 2}
    fit = gd.least_squares(gd.Dataset(x, [10, 12, 20, 22], intercept=False))
    assert fit.to_dict()["coefficients"] == pytest.approx({"soil=clay": 10, "soil=loam": 20, "side=west": 2})

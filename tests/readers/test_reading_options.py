"""The reading options, through the command."""

import dataclasses
import io

import numpy as np
import pytest

from mwgames.readers import ReadOptions


@pytest.mark.parametrize("command", ["solve", "explain", "compare", "play", "rank", "experts"])
def test_every_command_takes_every_option(cli, command):
    shown = cli(command, "--help").out
    assert all(f"--{field.name}" in shown for field in dataclasses.fields(ReadOptions))


def test_options_reach_the_reader(cli):
    options = ("--header", "--fill", "4", "--decimal", "comma", "--separator", "semicolon")
    answer = cli("solve", "-", "--json", *options, stdin="7;8\n3,000;-1\n-2;\n").json
    assert answer["col_labels"] == ["7", "8"]
    assert answer["value"] == pytest.approx(1)


def test_binary_formats_come_on_standard_input_too(cli):
    np.save(file := io.BytesIO(), [[3, -1], [-2, 4]])
    assert cli("solve", "-", "--json", stdin=file.getvalue()).json["value"] == pytest.approx(1)


def test_a_refusal_is_one_line_of_plain_text(cli):
    run = cli("solve", "-", stdin=",\x1b[31ma,b\nx,,1\ny,2,3\n")
    assert (run.code, run.out, run.err.count("\n")) == (2, "", 1)
    assert "line 2, column 2" in run.err and "--fill" in run.err and "\x1b" not in run.err

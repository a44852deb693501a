"""A header of numbers is never read as data, and a missing value is never silently skipped."""

import re

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from harness.echo import PAIR_OUTPUTS, build_echo, write

pytestmark = pytest.mark.usefixtures("in_own_folder")
MATRIX = "float32 ?x?"
NAN = np.nan


@pytest.fixture(scope="module")
def echo(tmp_path_factory):
    return build_echo(tmp_path_factory.mktemp("echo"), [MATRIX, "float32 2x3", "int32 ?", "pair"])


def numbers_of(text):
    return np.float32([line.split(",") for line in text.replace('"', "").split()])


@pytest.mark.parametrize(
    "text",
    [
        "0,1,2\n5,6.5,7.5\n",
        "0,1,2\n5,6,7\n8,9,10\n",
        "0\n5.5\n",
        "0\n5\n6\n",
        "400,410,420\n0.5,0.25,1\n0,0,0\n",
        "400.0,410.0,420.0\n0.51,0.25,0.12\n0.4,0.3,0.2\n",
        "400,412.5,470\n0.5,0.25,1\n",
        '"1","2","3"\n15,25,11\n',
        "17,4,230\n0.5,0.25,1\n",
        "2020\n0.5\n1.5\n",
        "2020,2021,2022\n1500,3000,2500\n",
        "400.5,401.01,401.5,402.02,402.5\n0.5,0.1,0.3,0.2,0.4\n",
    ],
)
def test_header_of_numbers_needs_a_flag(echo, text):
    done = echo.call(MATRIX, write("x.csv", text)).refused("line 1 may be a header")
    yes, no = re.findall(r"--header=\w+", done.stderr)
    assert_array_equal(echo.read(MATRIX, "x.csv", yes), numbers_of(text)[1:])
    assert_array_equal(echo.read(MATRIX, "x.csv", no), numbers_of(text))


@pytest.mark.parametrize(
    "text",
    ["0,1,2\n", "1,2,3\n4,5,6\n", "0,0,0\n0.5,1,2\n", "0.0,1.0,2.0\n5,6.5,7\n", "3\n2.5\n4\n"],
)
def test_plain_data_needs_no_flag(echo, text):
    assert_array_equal(echo.read(MATRIX, write("x.csv", text)), numbers_of(text))


def test_header_needs_no_flag_with_words_or_a_static_shape(echo):
    data = "0,1,2\n5,6.5,7.5\n"
    for flags in [], ["--header=yes"]:
        found = echo.read(MATRIX, write("x.csv", "a,b,c\n" + data), *flags)
        assert_array_equal(found, numbers_of(data))
    echo.call(MATRIX, write("x.csv", "Title\n" + data)).refused("line 2 may be a header")
    for text in data, "0,1,2\n" + data:
        assert_array_equal(echo.read("float32 2x3", write("x.csv", text)), numbers_of(data))


def test_header_of_words_and_numbers_needs_a_flag(echo):
    echo.call(MATRIX, write("x.csv", "age,400,410nm\n1,2,3\n")).refused("--header=yes")
    assert_array_equal(echo.read(MATRIX, "x.csv", "--header=yes"), [[1, 2, 3]])
    echo.call(MATRIX, write("x.csv", "a,b\n1,x\n3,4\n"), "--header=yes").refused("'x' is not")
    for flags in [], ["--header=yes"]:
        echo.call(MATRIX, write("x.csv", ",0,1\n0,1.5,2.5\n"), *flags).refused("may be an index")


def test_header_flag_can_name_one_input(echo):
    words = "pair", write("a.csv", "0\n5.5\n"), write("b.csv", "3\n"), "-o=y.npz"
    echo.call(*words, re.findall(r"--header=\S+", echo.call(*words).stderr)[0]).succeeded()
    with np.load("y.npz") as found:
        assert [found[name].tolist() for name in PAIR_OUTPUTS] == [[5.5], 3]


@pytest.mark.parametrize(
    ("text", "line", "filled"),
    [
        ('x\n1.5\n""\n2.5\n', 3, [[1.5], [NAN], [2.5]]),
        ('x\n""\n1.5\n""\n', 2, [[NAN], [1.5], [NAN]]),
        ('""\n1.5\n', 1, [[NAN], [1.5]]),
        ("1\r\n\r\n3\r\n", 2, [[1], [NAN], [3]]),
        ("a,b\n1.0,2.0\n,\n3.0,4.0\n", 3, [[1, 2], [NAN, NAN], [3, 4]]),
        ("a,b\n1.0,2.0\n,\n", 3, [[1, 2], [NAN, NAN]]),
    ],
)
def test_empty_row_that_may_be_a_missing_value_needs_a_flag(echo, text, line, filled):
    done = echo.call(MATRIX, write("x.csv", text)).refused(f"line {line} is empty")
    nan, skip = re.findall(r"--empty-rows=\w+", done.stderr)
    assert_array_equal(echo.read(MATRIX, "x.csv", nan), filled)
    assert echo.read(MATRIX, "x.csv", skip).tolist() == [r for r in filled if r[0] is not NAN]


@pytest.mark.parametrize("text", ["\n1\n2\n\n\n", "x\r\r\n1\r\r\n2\r\r\n"])
def test_empty_rows_used_as_spacing_are_skipped(echo, text):
    assert echo.read("int32 ?", write("x.csv", text)).tolist() == [1, 2]


@pytest.mark.parametrize("cell", ["about 12", "-", "missing", "\uff11\uff12"])
def test_malformed_first_value_is_not_skipped_as_a_title(echo, cell):
    echo.call(MATRIX, write("x.csv", f"price\n{cell}\n7\n")).refused("line 2.*is not a number")


def test_integers_cannot_be_missing(echo):
    echo.call("int32 ?", write("x.csv", "1\n\n3\n"), "--empty-rows=nan").refused("cannot hold nan")


@pytest.mark.parametrize(
    ("text", "column", "table"),
    [
        ("price\n1,5\n2,25\n", [[1.5], [2.25]], [[1, 5], [2, 25]]),
        ("3,00\n2,50\n", [[3], [2.5]], [[3, 0], [2, 50]]),
    ],
)
def test_commas_that_may_be_decimal_are_refused_as_ambiguous(echo, text, column, table):
    done = echo.call(MATRIX, write("x.csv", text)).refused("may be decimal")
    for line, expected in zip(re.findall("sep=.", done.stderr), [column, table], strict=True):
        assert echo.read(MATRIX, write("x.csv", f"{line}\n{text}")).tolist() == expected


def test_index_without_a_title_is_refused(echo):
    echo.call(MATRIX, write("x.csv", "a,b\n0,1.5,2.5\n1,3.5,4.5\n")).refused("may be an index")

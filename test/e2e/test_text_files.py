"""The executable's literals, CSV, JSON and labels."""

import csv
import json
from decimal import Decimal, localcontext
from pathlib import Path

import numpy as np
import pytest

from harness.commands import WRONG_USAGE
from harness.draw import Draw
from harness.echo import PAIR_OUTPUTS, build_echo, spec_of, write

pytestmark = pytest.mark.usefixtures("in_own_folder")
draw = Draw()
FLOATS = ["float16", "bfloat16", "float32", "float64"]
INTEGERS = ["int8", "uint8", "int32", "int64", "uint64"]
VECTORS = [f"{dtype} ?" for dtype in [*FLOATS, *INTEGERS, "bool", "complex64"]]
MATRIX = "float32 ?x3"
TABLE = np.float32([[1.5, -2, 3e-7], [1234.5, 5, 0.25]])
CSV = "1.5,-2,3e-7\n1234.5,5,0.25\n"
GERMAN = CSV.replace(",", ";").replace(".", ",")
JSON = "[[1.5, -2, 3e-7],\n[1234.5, 5, 0.25]]"


@pytest.fixture(scope="module")
def echo(tmp_path_factory):
    others = [MATRIX, "float32", "float32 2x2", "float32 ?x2x2x1", "float32 ?x?", "pair"]
    return build_echo(tmp_path_factory.mktemp("echo"), VECTORS + others)


def assert_same(found, expected):
    assert (found.dtype, found.shape) == (expected.dtype, expected.shape)
    assert found.tobytes() == expected.tobytes(), (found, expected)


@pytest.mark.parametrize(
    ("signature", "literal", "expected"),
    [
        ("float32", "1", 1),
        ("float32", "-.5E+1", -5),
        ("float32 ?", "nan,-inf,-0", [np.nan, -np.inf, -0.0]),
        ("float32 ?", "[]", []),
        ("float32 2x2", "7", [[7, 7], [7, 7]]),
        ("float32 2x2", "1,2,3,4", [[1, 2], [3, 4]]),
        (MATRIX, "1, 2, 3", [[1, 2, 3]]),
        ("float32 ?x?", "[[1],[2]]", [[1], [2]]),
        ("float32 ?x2x2x1", "[[1,2,3,4],[5,6,7,8]]", np.arange(1, 9).reshape(2, 2, 2, 1)),
        ("int8 ?", "-128,127,12.0,1e2,-0", [-128, 127, 12, 100, 0]),
        ("int64 ?", f"{-(2**63)},{2**53 + 1}", [-(2**63), 2**53 + 1]),
        ("uint64 ?", f"{2**64 - 1}", [2**64 - 1]),
        ("bool ?", "true,FALSE,1,0", [True, False, True, False]),
        ("complex64 ?", "[[1,2],[3,4]]", [1 + 2j, 3 + 4j]),
    ],
)
def test_reads_a_literal(echo, signature, literal, expected):
    Path("1").mkdir()  # As the version of a SavedModel is called.
    expected = np.array(expected, spec_of(signature).dtype.as_numpy_dtype)
    assert_same(echo.read(signature, "--input", f"x={literal}"), expected)


@pytest.mark.parametrize(
    ("dtype", "values"),
    {
        "int8": "128 -129 1.5 1e-1 nan true",
        "uint8": "256 -1 1.00000000000000000000000001",
        "int32": "2147483648 inf",
        "int64": f"{2**63} 1e19 1e999999999999",
        "uint64": f"{2**64}",
        "bool": "2 -1 0.5",
        "float16": "65520 1e-8",
        "bfloat16": "3.4e38",
        "float32": "3.5e38 -1e39 1e-46 true",
        "float64": "1.8e308 2e-324",
    }.items(),
)
def test_refuses_what_the_type_cannot_hold(echo, dtype, values):
    for value in values.split():
        echo.call(f"{dtype} ?", f"--input=x={value}").refused(f"'x'.*{dtype} cannot hold {value}")


def random_floats(dtype):
    """Their bits are random, so they have every exponent. Each has a finite successor."""
    dtype = np.dtype(spec_of(dtype).dtype.as_numpy_dtype)
    unsigned = np.dtype(f"u{dtype.itemsize}")
    largest = int(np.array(np.inf, dtype).view(unsigned)) - 1
    bits = draw.ints(500, low=1, high=largest, dtype=unsigned)
    return np.concatenate([bits, np.array([1, 2, largest - 1], unsigned)]), dtype


@pytest.mark.parametrize("name", FLOATS)
def test_decimals_are_rounded_once(echo, name):
    bits, dtype = random_floats(name)
    lines = []
    with localcontext(prec=2000):
        for low, high in zip(bits.view(dtype), (bits + 1).view(dtype), strict=True):
            tie = (Decimal(float(low)) + Decimal(float(high))) / 2
            lines += [f"{tie + side * tie.scaleb(-900)}\n" for side in (-1, 0, 1)]
    expected = np.stack([bits, bits + bits % 2, bits + 1], axis=1).ravel().view(dtype)
    assert_same(echo.read(f"{name} ?", write("x.csv", "".join(lines))), expected)


@pytest.mark.parametrize("file", ["y.csv", "y.json"])
@pytest.mark.parametrize("signature", VECTORS)
def test_text_round_trips(echo, signature, file):
    name = signature.split()[0]
    if name in FLOATS:
        bits, dtype = random_floats(name)
        values = np.concatenate([bits.view(dtype), np.array([np.nan, -np.inf, -0.0], dtype)])
    elif name in INTEGERS:
        values = np.array([np.iinfo(name).min, np.iinfo(name).max], name)
    else:
        values = draw.bools(9) if name == "bool" else draw.complexes(9)
    echo.call(signature, write("x.raw", values.tobytes()), "-o", file).succeeded()
    assert_same(echo.read(signature, file, "--header=no"), values)
    if name == "float64" and file == "y.csv":
        assert_same(np.loadtxt(file), values)


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("y.csv", "1.5,-2,3e-07\n1234.5,5,0.25\n"),
        ("y.TSV", "1.5\t-2\t3e-07\n1234.5\t5\t0.25\n"),
        ("y.json", '{"y": [[1.5, -2, 3e-07], [1234.5, 5, 0.25]]}\n'),
    ],
)
def test_writes_text(echo, file, expected):
    echo.call(MATRIX, write("x.csv", CSV), "-o", file).succeeded()
    assert Path(file).read_text() == expected
    piped = echo.call(MATRIX, "x.csv", "-o", f"{file[2:]}:/dev/stdout")
    assert piped.succeeded().stdout == expected


SAME_TABLES = {
    "bom.csv": "\ufeff" + CSV,
    "crlf.csv": CSV.replace("\n", "\r\n"),
    "cr.csv": CSV.replace("\n", "\r"),
    "typeset minus.csv": CSV.replace("-", "\u2212"),
    "no last line end.csv": CSV.strip(),
    "semicolons.csv": CSV.replace(",", ";"),
    "decimal commas.csv": GERMAN,
    "quoted decimal commas.csv": '"1,5",-2,3e-7\n"1234,5",5,"0,25"\n',
    "sep line.csv": "sep=;\r\n" + GERMAN,
    "header.csv": 'a,"b, in m",c2\n' + CSV,
    "titles.csv": '"Best" run; May\nRows,2\n\na,b,c\nm,s,kg\n' + CSV,
    "ansi header.csv": ("Größe;b;c\n" + GERMAN).encode("cp1252"),
    "empty rows.csv": "\n,,\n" + CSV.replace("\n", "\n \n,,\n"),
    "empty columns.csv": ",1.5, -2, 3e-7,\n,1234.5, 5, 0.25,\n",
    "utf-16.txt": CSV.replace(",", "\t").encode("utf-16"),
    "savetxt.txt": "# 1 2\n  " + CSV.replace(",", "   "),
    "plain.json": JSON,
    "windows.json": "\ufeff" + JSON.replace("\n", "\r\n"),
    "utf-16.json": ("\ufeff" + JSON).encode("utf-16-be"),
    "by name.json": f'{{"note": {{"a": [null, "\\""]}}, "\\u0078:0": {JSON}}}',
    "lone member.json": f'{{"instances": {JSON}}}',
    "quoted.json": JSON.replace("1.5", '"1.5"'),
    "no ending": JSON,
}


@pytest.mark.parametrize("name", SAME_TABLES)
def test_each_spelling_of_a_table_reads_the_same(echo, name):
    assert_same(echo.read(MATRIX, write(name, SAME_TABLES[name])), TABLE)


@pytest.mark.parametrize(
    ("name", "contents", "cause"),
    [
        ("x.csv", "", "no row of numbers"),
        ("x.csv", "a,b,c\n", "no row of numbers"),
        ("x.csv", "1,2,3\n4,5\n", "line 2 has values in columns 1 to 2"),
        ("x.csv", "1,2,3\n,4,5,6\n", "line 2 has values in columns 2 to 4"),
        ("x.csv", "1,,3\n4,5,6\n", "line 1, column 2: a value is missing"),
        ("x.csv", "a,b,c\n1,x,3\n4,5,6\n", "line 2, column 2: 'x' is not a number"),
        ("x.csv", "n/a,#DIV/0!,2 kg\n4,5,6\n", "line 1, column 1"),
        ("x.csv", "a,b,c\n,2.5,3\n4,5,6\n", "line 3 has values in columns 1 to 3, but line 2"),
        ("x.csv", CSV + "Total,3,4\n", "line 3, column 1: 'Total'"),
        ("x.csv", "1,2,3,4,5,6\n", r"shape 1x6, but the model takes \?x3"),
        ("x.csv", "1,5\n2\n3,5\n", "decimal commas.*sep=;"),
        ("x.csv", "1,5;1.234;3\n", "one decimal mark"),
        ("x.csv", "1.234;5;6\n", "1.234 on line 1 may be decimal or separate thousands"),
        ("x.csv", '"1,234",5,6\n', "1,234 on line 1 may be decimal or separate thousands"),
        ("x.csv", "0,1,2\n1.0,2.0,3.0\n", "line 1 may be a header"),
        ("x.csv", "a,b,c\n1,,\n2,,\n3,,\n", "line 2 has no value in column 2"),
        ("x.csv", ",a,b\n0,1.5,2.5\n", "may be an index"),
        ("x.csv", CSV.encode("utf-32"), "not text"),
        ("x.table", CSV, "put csv: or raw: before"),
        ("x.json", "", "the JSON ends"),
        ("x.json", JSON[:-1], "line 2: .*the JSON ends"),
        ("x.json", JSON + JSON, "expected the end"),
        ("x.json", "[1,2,3,]", "no comma before"),
        ("x.json", "// note\n[1,2,3]", "no comments"),
        ("x.json", "[1,null,3]", "'null' is not a number"),
        ("x.json", "[[1,2,3],\n[4,5]]", "line 2: its lists differ"),
        ("x.json", "[[1,2],[3,4],[5,6]]", "shape 3x2"),
        ("x.json", '{"a": 1, "b": 2}', "no array named 'x'; it has 'a', 'b'"),
        ("x.json", '{"x": 1, "x": 2}', "'x' twice"),
        ("x.json", '{"\\ud800": 1}', "escape"),
        pytest.param("x.json", "[" * 100_000, "nested", id="deep"),
    ],
)
def test_error_names_the_defect_in_a_file(echo, name, contents, cause):
    echo.call(MATRIX, write(name, contents)).refused(f"{name}.*{cause}")


def test_one_object_holds_all_inputs_or_outputs(echo):
    write("in.json", '{"b": 3, "a": [1, 2]}')
    echo.call("pair", "in.json", "-o", "out.json").succeeded()
    first, second = PAIR_OUTPUTS
    assert json.loads(Path("out.json").read_text()) == {first: [1, 2], second: 3}
    echo.call("pair", "in.json", "--input=b=4", "-o", "out.json").succeeded()
    assert json.loads(Path("out.json").read_text())[second] == 4
    echo.call("pair", write("b.json", '{"b": [3]}'), "--input=b=4").refused("no array named 'a'")


NAMES = ["tench, Tinca", 'é "🐟"', "007"]
LINES = "".join(f"{name}\n" for name in NAMES)
QUOTED = ['"tench, Tinca"', '"é ""🐟"""', "007"]
SAME_LABELS = {
    "plain.txt": LINES,
    "windows.txt": "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
    "utf-16.txt": LINES.encode("utf-16"),
    "header.txt": "Fish of 2024\n\nClass name\n" + LINES,
    "column.csv": "label\n" + "\n".join(QUOTED),
    "numbered.csv": "index,mid,display_name\n2,/m/c,{2}\n0,/m/a,{0}\n1,/m/b,{1}".format(*QUOTED),
    "from 1.csv": "Nr;Fisch\n1;{};\n;;\n2;{};\n3;{};\n".format(*NAMES),
    "more columns.csv": "label,note\n{},a\n{},b\n{},c".format(*QUOTED),
    "floats.csv": "0.0,{}\n1.0,{}\n2.0,{}".format(*QUOTED),
    "list.json": json.dumps(NAMES),
    "keras.json": json.dumps({str(n): ["n01", NAMES[n]] for n in (2, 0, 1)}),
    "indices.json": json.dumps({NAMES[n]: n for n in (2, 0, 1)}),
}


@pytest.mark.parametrize("name", SAME_LABELS)
def test_each_format_of_labels_reads_the_same(echo, name):
    words = "--input=x=[[1,3,2],[5,nan,5]]", "--labels", write(name, SAME_LABELS[name]), "--json"
    [output] = echo.call(MATRIX, *words).json()["outputs"]
    best = [[(1, 3), (2, 2), (0, 1)], [(0, 5), (2, 5), (1, None)]]
    assert output["top"] == [
        [{"index": n, "label": NAMES[n], "score": score} for n, score in row] for row in best
    ]


@pytest.mark.parametrize(
    ("name", "contents", "cause"),
    [
        ("l.txt", "a\nb\n", "2 labels, but there are 3 classes"),
        ("l.txt", "a\nb\nc\nd\n", "4 labels, but there are 3 classes; remove any title"),
        ("l.txt", "Label\na\nb\n", "line 1 looks like a header"),
        ("l.txt", "a\né\nc\n".encode("cp1252"), "line 2 is not in UTF-8"),
        ("l.csv", "0,a\n1,b\n2,c\n3,d\n", "4 labels"),
        ("l.csv", "0,a\n1,b\n1,c\n", "line 3: the number 1 is repeated"),
        ("l.csv", "id,fish\n1,b\n2,c\n", "line 1.*no class number"),
        ("l.csv", "id,name\n0,a\n1,\n2,c\n", "line 3 has no label"),
        ("l.json", '["a", null, "c"]', "expected a label"),
    ],
)
def test_error_names_the_defect_in_labels(echo, name, contents, cause):
    echo.call(MATRIX, "1,2,3", "--labels", write(name, contents)).refused(f"{name}.*{cause}")


def test_prints_the_top_classes(echo):
    done = echo.call(MATRIX, "0.1,0.2,0.7", "--top", "2", "--labels", write("l.txt", "a\nb\nc"))
    assert done.succeeded().stdout.split() == ["y:", "0.7", "2", "c", "0.2", "1", "b"]


def test_labels_stay_text_in_csv(echo):
    labels = {"=1+1": "'=1+1", "@a": "'@a", "-b": "'-b", "007": "'007", 'c,"d"\ne': 'c,"d"\ne'}
    write("l.json", json.dumps(list(labels)))
    echo.call("float32 ?", "1,2,3,4,5", "--labels=l.json", "-o=y.csv").succeeded()
    with Path("y.csv").open(newline="") as file:
        assert list(csv.reader(file)) == [list(labels.values()), list("12345")]
    assert echo.read("float32 ?", "y.csv").tolist() == [1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    "flags", ["--top=0", "--top=1 --bench=1", "--top=1 -o=/dev/stdout", "--std=0", "-o=y.jpg"]
)
def test_wrong_usage(echo, flags):
    echo.call(MATRIX, "1,2,3", *flags.split()).refused("", [WRONG_USAGE])

"""An installation that has been moved: its compiler, man page, completion and CMake package."""

import re
import shutil

import pytest
import tensorflow as tf

from harness.commands import ROOT, execute, tfaot

v1 = tf.compat.v1

# Prints what the model makes of 1.
CLIENT = """#include "libnet.h"
#include <stdio.h>
int main(void) {
  float one = 1;
  tfaot_tensor input = {NULL, TFAOT_FLOAT32, 0, NULL, &one}, output;
  net_session *session;
  return net_session_open(NULL, &session) || net_session_run(session, 0, &input, 1) ||
         net_session_output(session, 0, &output) || printf("%g", *(float *)output.data) < 0;
}
"""


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installation")
    # By component, which spares the list of files that a real installation left in the build.
    for component in "compiler", "support":
        words = "--component", component, "--prefix", folder / "first"
        execute("cmake", "--install", ROOT / "build", *words).succeeded()
    return (folder / "first").rename(folder / "moved here")


@pytest.fixture(scope="module")
def options():
    return set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", tfaot("--help").succeeded().stdout))


def test_nothing_refers_to_the_checkout(prefix):
    assert (
        str(ROOT) not in execute("llvm-readelf-22", "-d", prefix / "bin/tfaot").succeeded().stdout
    )
    for file in (prefix / "share/cmake/tfaot").iterdir():
        assert str(ROOT) not in file.read_text()


def test_man_page_has_all_of_the_help(prefix):
    page = prefix / "share/man/man1/tfaot.1"
    done = execute("groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=300n", page).succeeded()
    assert not done.stderr
    for line in tfaot("--help").stdout.splitlines():
        for phrase in line.removeprefix("usage:").split("  "):
            assert phrase.strip() in " ".join(done.stdout.split())


def complete(prefix, folder, line):
    """What bash offers at the end of the line."""
    words = re.findall(r"=|[^ =]+|(?<= )$", f"tfaot {line}")
    script = 'source "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _tfaot; echo "${COMPREPLY[@]}"'
    completion = prefix / "share/bash-completion/completions/tfaot"
    return set(execute("bash", "-c", script, completion, *words, cwd=folder).stdout.split())


def test_completions_have_every_option(prefix, options, tmp_path):
    assert complete(prefix, tmp_path, "-") == options
    zsh = (prefix / "share/zsh/site-functions/_tfaot").read_text()
    assert set(re.findall(r"^  '\*?(-[\w-]+)", zsh, re.M)) == options


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("ins", "inspect"),
        ("inspect ", "model.pb"),
        ("model.pb --emit=s", "shared static"),
        ("model.pb --os ", "linux windows none"),
        ("model.pb --winograd=", "on off"),
        ("model.pb --targets=sm_86,aa", "sm_86,aarch64 sm_86,aarch64-dotprod"),
        ("model.pb --ptxas ", "none model.pb"),
        ("--no-libc m", "model.pb"),
        ("model.pb --signature ", ""),
    ],
)
def test_bash_completes(line, offered, prefix, example):
    assert complete(prefix, example.parent, line) == set(offered.split())


class Project:
    """A user's, with a model that multiplies by a variable."""

    def __init__(self, prefix, folder):
        self.prefix, self.folder = prefix, folder / "my [project]"
        self.build_folder = folder / "build"
        self.folder.mkdir()
        (self.folder / "main.c").write_text(CLIENT)

    def declare(self, arguments):
        (self.folder / "CMakeLists.txt").write_text(f"""cmake_minimum_required(VERSION 3.20)
            project(user C)
            find_package(tfaot 0.1 REQUIRED)
            tfaot_add_model(net {arguments} TARGETS x86-64-sse2)
            add_executable(main main.c)
            target_link_libraries(main PRIVATE net)""")

    def configure(self, generator="Ninja"):
        folders = "-S", self.folder, "-B", self.build_folder, f"-DCMAKE_PREFIX_PATH={self.prefix}"
        return execute("cmake", "-G", generator, *folders)

    def build(self):
        """Returns whether the model was compiled, and what the program prints."""
        log = execute("cmake", "--build", self.build_folder, "--target", "main").succeeded().stdout
        return "Compiling the model" in log, execute(self.build_folder / "main").succeeded().stdout


def export(folder, factor):
    """Writes the model as a SavedModel, as a checkpoint with its .meta, and as a bare graph."""
    with tf.Graph().as_default() as graph, v1.Session() as session:
        x = v1.placeholder(tf.float32, [], "x")
        y = tf.multiply(x, v1.Variable(float(factor)), "y")
        tf.add(y, 100, "z")
        session.run(v1.global_variables_initializer())
        v1.saved_model.simple_save(session, str(folder / "saved"), {"x": x}, {"y": y})
        v1.train.Saver().save(session, str(folder / "net"))
        tf.io.write_graph(graph, str(folder), "graph.pb", as_text=False)


@pytest.mark.parametrize(
    ("generator", "arguments", "variables"),
    [
        ("Ninja", "MODEL saved", "saved/variables/*"),
        ("Ninja", "SHARED MODEL saved/saved_model.pb", "saved/variables/*"),
        ("Unix Makefiles", "MODEL net.meta", "net.[id]*"),
        ("Unix Makefiles", "SHARED MODEL graph.pb CHECKPOINT net", "net.[id]*"),
    ],
)
def test_cmake_rebuilds_the_library_when_its_model_changes(
    generator, arguments, variables, prefix, tmp_path
):
    project, trained = Project(prefix, tmp_path), tmp_path / "trained"
    export(tmp_path / "first", 2)
    shutil.copytree(tmp_path / "first", project.folder, dirs_exist_ok=True)
    project.declare(f"{arguments} OUTPUTS y")
    project.configure(generator).succeeded()
    assert project.build() == (True, "2")
    assert project.build() == (False, "2")

    export(trained, 3)
    for file in trained.glob(variables):
        shutil.copyfile(file, project.folder / file.relative_to(trained))
    assert project.build() == (True, "3")

    for graph in "saved/saved_model.pb", "net.meta", "graph.pb":
        (project.folder / graph).touch()
    assert project.build() == (True, "3")

    project.declare(f"{arguments} OUTPUTS z")
    assert project.build() == (True, "103")


@pytest.mark.parametrize(
    ("arguments", "cause"), [("", "needs a MODEL"), ("net.pb", "does not take: net.pb")]
)
def test_wrong_arguments_stop_the_configuration(arguments, cause, prefix, tmp_path):
    project = Project(prefix, tmp_path)
    project.declare(arguments)
    done = project.configure()
    assert done.status != 0
    assert cause in done.stderr

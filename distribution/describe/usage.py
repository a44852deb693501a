"""Reads `tfaot --help`, and asks the compiler which values each option takes."""

import re
import subprocess
from dataclasses import dataclass, field


@dataclass
class Entry:
    """A line of the help, as in "--os=OS", and what it says of it."""

    spelling: str
    meaning: str


@dataclass
class Option:
    name: str
    meaning: str
    # As in PATH or on|off. Empty for a switch.
    value: str = ""
    choices: list[str] = field(default_factory=list)

    @property
    def takes_path(self) -> bool:
        return bool(re.search(r"PATH|FILE|DIR|PREFIX", self.value))


@dataclass
class Usage:
    version: str
    paragraphs: list[str]
    forms: list[Entry]
    entries: list[Entry]
    targets: list[Entry]
    commands: list[str]
    options: list[Option]


def read_usage(compiler: str) -> Usage:
    paragraphs: list[str] = []
    forms: list[Entry] = []
    entries: list[Entry] = []
    for block in _answer(compiler, "--help").strip().split("\n\n"):
        if block.startswith("usage:"):
            forms += _read_entries(block.removeprefix("usage:"), r" +tfaot ")
        elif block.startswith("  -"):
            entries += _read_entries(block, r"  -")
        else:
            paragraphs.append(" ".join(block.split()))
    targets = [Entry(*line.split(None, 1)) for line in _answer(compiler, "targets").splitlines()]

    spellings = "\n".join(form.spelling for form in forms)
    options = [option for entry in entries for option in _options_of(entry)]
    options += [Option(name, "") for name in re.findall(r"\[(--[\w-]+)\]", spellings)]
    for option in options:
        if option.name == "--targets":
            option.choices = [target.spelling for target in targets]
        elif option.value:
            option.choices = _find_choices(compiler, option)
    commands = re.findall(r"^tfaot ([a-z][\w-]*)", spellings, re.MULTILINE)
    version = _answer(compiler, "--version").strip()
    return Usage(version, paragraphs, forms, entries, targets, commands, options)


def _answer(compiler: str, word: str) -> str:
    return subprocess.check_output([compiler, word], text=True)


def _read_entries(block: str, start: str) -> list[Entry]:
    """Two spaces end an entry's spelling. A line that does not match `start` continues one."""
    entries: list[Entry] = []
    for line in block.splitlines():
        if re.match(start, line):
            spelling, _, meaning = line.strip().partition("  ")
            entries.append(Entry(spelling, meaning.strip()))
        else:
            entries[-1].meaning = f"{entries[-1].meaning}\n{line.strip()}".strip()
    return entries


def _options_of(entry: Entry) -> list[Option]:
    summary = entry.meaning.partition("\n")[0]
    found = re.findall(r"(?:^|, )(-[\w-]+)(?:[= ]([^\s,]+))?", entry.spelling)
    return [Option(name, summary, value) for name, value in found]


def _find_choices(compiler: str, option: Option) -> list[str]:
    """The help spells them out, or else the compiler lists them when it refuses another."""
    if "|" in option.value:
        return [word for word in option.value.split("|") if word.islower()]
    refusal = subprocess.run([compiler, f"{option.name}=?"], capture_output=True, text=True).stderr
    listed = re.search(r"choose from (.*)", refusal)
    return listed[1].split(", ") if listed else []

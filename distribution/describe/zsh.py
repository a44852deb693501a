"""Completion for zsh."""

import re
import shlex

from .usage import Option, Usage


def zsh_completion(usage: Usage) -> str:
    specs = [
        *map(_spec, usage.options),
        f"1: :{_words_or_files(usage.commands)}",
        "*:file:_files",
    ]
    arguments = "".join(f" \\\n  {shlex.quote(spec)}" for spec in specs)
    return f"#compdef tfaot\n# Written from tfaot's --help.\n\n_arguments{arguments}\n"


def _spec(option: Option) -> str:
    repeats = "*" if "repeatable" in option.meaning else ""
    meaning = re.sub(r"([][:\\])", r"\\\1", option.meaning)
    if not option.value:
        return f"{option.name}[{meaning}]"
    return f"{repeats}{option.name}=[{meaning}]:{option.value}:{_action(option)}"


def _action(option: Option) -> str:
    words = " ".join(option.choices)
    if option.name == "--targets":
        return f"_sequence compadd - {words}"
    if option.takes_path:
        return _words_or_files(option.choices)
    return f"({words})" if words else " "


def _words_or_files(words: list[str]) -> str:
    return f"{{compadd -- {' '.join(words)}; _files}}" if words else "_files"

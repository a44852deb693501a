"""Completion for bash. It needs nothing of the package bash-completion."""

from string import Template

from .usage import Option, Usage

SCRIPT = Template(r"""# shellcheck shell=bash
# Completion for tfaot, written from its --help.

_tfaot() {
  local word=$${COMP_WORDS[COMP_CWORD]} option=$${COMP_WORDS[COMP_CWORD - 1]}
  local words='' paths='' listed=''
  # Bash makes a word of the = in --name=value.
  if [[ $$word == = ]]; then
    word=
  elif [[ $$option == = ]]; then
    option=$${COMP_WORDS[COMP_CWORD - 2]}
  fi

  case $$option in
$cases
    *)
      if [[ $$word == -* ]]; then
        words='$options'
      else
        paths=yes
        ((COMP_CWORD > 1)) || words='$commands'
      fi
      ;;
  esac

  if [[ $$option == --targets && $$word == *,* ]]; then
    listed=$${word%,*}, word=$${word##*,}
  fi
  mapfile -t COMPREPLY < <(
    compgen -P "$$listed" -W "$$words" -- "$$word"
    [[ -z $$paths ]] || compgen -f -- "$$word"
  )
}

complete -o filenames -F _tfaot tfaot
""")


def bash_completion(usage: Usage) -> str:
    return SCRIPT.substitute(
        cases="\n".join(_case(option) for option in usage.options if option.value),
        options=" ".join(option.name for option in usage.options),
        commands=" ".join(usage.commands),
    )


def _case(option: Option) -> str:
    paths = " paths=yes" if option.takes_path else ""
    return f"    {option.name}) words='{' '.join(option.choices)}'{paths} ;;"

"""python3 -m describe TFAOT FOLDER"""

import sys
from pathlib import Path

from .bash import bash_completion
from .manual import man_page
from .usage import read_usage
from .zsh import zsh_completion

compiler, folder = sys.argv[1:]
usage = read_usage(compiler)
Path(folder, "tfaot.1").write_text(man_page(usage))
Path(folder, "tfaot.bash").write_text(bash_completion(usage))
Path(folder, "_tfaot").write_text(zsh_completion(usage))

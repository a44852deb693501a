"""The man page."""

from .usage import Entry, Usage

# What the help does not say.
CLOSING = r""".SH EXIT STATUS
0 when done, 1 when the model is refused, 2 for wrong usage and 70 for a bug in tfaot.
A failed run leaves no partial file.
.SH ENVIRONMENT
.TP
.BR PATH ", " CUDA_HOME
Where NVIDIA's ptxas is looked for.
.TP
.B TMPDIR
Where temporary files go.
.SH EXAMPLES
.EX
tfaot model.pb \-\-targets=gfx803,sm_86,x86\-64
\&./model photo.npy
.EE
.SH SEE ALSO
A compiled executable has its own
.BR \-\-help .
The manual and the examples are in
.I share/tfaot
under the installation's prefix.
"""


def man_page(usage: Usage) -> str:
    lines = [
        f'.TH TFAOT 1 "" "{usage.version}" "User Commands"',
        ".SH NAME",
        r"tfaot \- compile a TensorFlow graph ahead of time",
        ".SH SYNOPSIS",
        *map(_item, usage.forms),
        ".SH DESCRIPTION",
        "\n.PP\n".join(map(_escape, usage.paragraphs)),
        ".SH OPTIONS",
        *map(_item, usage.entries),
        ".SH TARGETS",
        *map(_item, usage.targets),
        CLOSING,
    ]
    return "\n".join(lines)


def _item(entry: Entry) -> str:
    meaning = "\n.br\n".join(map(_escape, entry.meaning.split("\n")))
    return f".TP\n\\fB{_escape(entry.spelling)}\\fR\n{meaning}"


def _escape(line: str) -> str:
    """The mark in front keeps a leading dot or quote from being a request."""
    return r"\&" + line.replace("\\", r"\e").replace("-", r"\-")

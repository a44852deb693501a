"""What git knows of the checkout. Outside a repository every answer is empty."""

import functools
import hashlib

from harness.commands import ROOT, execute

RECENT_COMMITS = 10


def git(*words: str) -> str:
    return execute("git", *words, cwd=ROOT).stdout.strip()


def untracked_files() -> list[str]:
    return git("ls-files", "--others", "--exclude-standard").splitlines()


@functools.cache
def version() -> str:
    """The commit, followed by a digest of the uncommitted changes if there are any."""
    changes = git("diff", "--binary", "HEAD").encode()
    for name in untracked_files():
        changes += name.encode() + (ROOT / name).read_bytes()
    return git("rev-parse", "HEAD") + ("-" + digest(changes) if changes else "")


def recently_changed_files() -> set[str]:
    committed = git("log", f"--max-count={RECENT_COMMITS}", "--name-only", "--format=")
    uncommitted = git("diff", "--name-only", "HEAD")
    return {*committed.splitlines(), *uncommitted.splitlines(), *untracked_files()}


def shuffle_key(name: str) -> str:
    """Sorts names in an order that is fixed for one version, and differs for the next."""
    return digest(f"{version()} {name}".encode())


def digest(contents: bytes) -> str:
    return hashlib.sha256(contents).hexdigest()[:12]

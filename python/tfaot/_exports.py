"""Finds the prefix of a library's functions. The file's name need not say, so its exports do."""

import struct

from ._error import Error

_PT_LOAD, _PT_DYNAMIC = 1, 2
_DT_STRTAB, _DT_STRSZ = 5, 10
_PE32_PLUS = 0x20B

# The address of a part of the file once it is loaded, its size, and its offset in the file.
_Region = tuple[int, int, int]


def find_prefix(image: bytes) -> str:
    try:
        names = _exported_names(image)
    except (struct.error, LookupError, ValueError):
        raise Error("it is cut short or damaged") from None
    for name in names:
        prefix = name.removesuffix(b"_describe_model")
        if prefix != name and prefix + b"_session_run" in names:
            return prefix.decode()
    raise Error("it is not a shared library of tfaot's; compile the model with --emit=shared")


def _exported_names(image: bytes) -> list[bytes]:
    if image.startswith(b"\x7fELF"):
        return _elf_names(image)
    return _pe_names(image) if image.startswith(b"MZ") else []


def _elf_names(image: bytes) -> list[bytes]:
    """All dynamic strings. As for the loader, section headers need not be there."""
    is_wide = image[4] == 2
    header, segment, tag = (
        ("<32xQ14xHH", "<I4xQQ8xQ", "<qQ") if is_wide else ("<28xI10xHH", "<III4xI", "<iI")
    )
    table, stride, count = struct.unpack_from(header, image)
    regions: list[_Region] = []
    tags: dict[int, int] = {}
    for index in range(count):
        kind, offset, address, size = struct.unpack_from(segment, image, table + index * stride)
        if kind == _PT_LOAD:
            regions.append((address, size, offset))
        elif kind == _PT_DYNAMIC:
            tags = dict(struct.iter_unpack(tag, image[offset : offset + size]))
    _check_whole(image, regions)
    if not tags:
        return []
    start = _offset_of(tags[_DT_STRTAB], regions)
    return image[start : start + tags[_DT_STRSZ]].split(b"\0")


def _pe_names(image: bytes) -> list[bytes]:
    [header] = struct.unpack_from("<60xI", image)
    count, optional_size, magic = struct.unpack_from("<6xH12xH2xH", image, header)
    optional = header + 24
    sections = optional + optional_size
    regions = [struct.unpack_from("<12xIII", image, sections + 40 * row) for row in range(count)]
    _check_whole(image, regions)
    [exports] = struct.unpack_from("<I", image, optional + (112 if magic == _PE32_PLUS else 96))
    if not exports:
        return []
    count, table = struct.unpack_from("<24xI4xI", image, _offset_of(exports, regions))
    addresses = struct.unpack_from(f"<{count}I", image, _offset_of(table, regions))
    starts = [_offset_of(address, regions) for address in addresses]
    return [image[start : image.index(b"\0", start)] for start in starts]


def _check_whole(image: bytes, regions: list[_Region]) -> None:
    """The loader would map what is missing, and the process would die on touching it."""
    if any(offset + size > len(image) for _, size, offset in regions):
        raise ValueError("a part lies beyond the file's end")


def _offset_of(address: int, regions: list[_Region]) -> int:
    for start, size, offset in regions:
        if start <= address < start + size:
            return offset + address - start
    raise ValueError("an address lies outside the file")

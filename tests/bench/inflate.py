"""The floor under any reader of Debian's DWARF: inflating `.debug_info` with libdeflate, the fastest inflater."""

import ctypes
import re
import struct
import time

import lab

COMPRESSION_HEADER = struct.Struct("<IIQQ")


def seconds(jdk: lab.Jdk) -> float:
    file = jdk.debug_file
    place = re.search(r"\.debug_info +\w+ +\w+ (\w+) (\w+)", lab.run(["readelf", "-SW", file]).stdout)
    with open(file, "rb") as stream:
        stream.seek(int(place[1], 16))
        _, _, size, _ = COMPRESSION_HEADER.unpack(stream.read(COMPRESSION_HEADER.size))
        stored = stream.read(int(place[2], 16) - COMPRESSION_HEADER.size)
    library = ctypes.CDLL("libdeflate.so.0")
    library.libdeflate_alloc_decompressor.restype = ctypes.c_void_p
    inflater = ctypes.c_void_p(library.libdeflate_alloc_decompressor())
    inflated = ctypes.create_string_buffer(size)
    arguments = (stored, ctypes.c_size_t(len(stored)), inflated, ctypes.c_size_t(size), None)
    start = time.perf_counter()
    assert library.libdeflate_zlib_decompress(inflater, *arguments) == 0
    return time.perf_counter() - start

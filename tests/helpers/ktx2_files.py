"""KTX2 files, with arbitrary but valid UASTC blocks and BasisLZ streams."""

import ctypes
import itertools
import random
import struct
import zlib

ETC1S, UASTC = 163, 166
STORED, BASIS_LZ, ZSTANDARD, ZLIB = range(4)
RGBA8 = 37


def zstandard(data):
    compress = ctypes.CDLL("libzstd.so.1").ZSTD_compress
    room = ctypes.create_string_buffer(2 * len(data) + 64)
    size = compress(room, ctypes.c_size_t(len(room)), data, ctypes.c_size_t(len(data)), 3)
    return room.raw[:size]


def ktx2(
    width, height, levels, vk_format=0, model=1, scheme=STORED, channels=(0,), srgb=False,
    premultiplied=False, global_data=b"", faces=1, **keys,
):
    """`levels` are each level's bytes, before Zstandard or zlib. `keys` lack their "KTX"."""
    block = struct.pack("<IHH4B", 0, 2, 24 + 16 * len(channels), model, 1, 1 + srgb, premultiplied)
    block += bytes([0] * 4 if vk_format else [3, 3, 0, 0]) + bytes(8)
    block += b"".join(struct.pack("<HBB8xI", 0, 63, channel, 2**32 - 1) for channel in channels)
    descriptor = struct.pack("<I", 4 + len(block)) + block
    pairs = b""
    for key, value in {**keys, "writer": "deferd tests"}.items():
        pair = f"KTX{key}\0{value}\0".encode()
        pairs += struct.pack("<I", len(pair)) + pair + bytes(-len(pair) % 4)
    start = 80 + 24 * len(levels)
    body = descriptor + pairs + bytes(-(start + len(descriptor) + len(pairs)) % 8)
    index = struct.pack("<4I", start, len(descriptor), start + len(descriptor), len(pairs))
    index += struct.pack("<2Q", start + len(body) if global_data else 0, len(global_data))
    body += global_data
    entries = b""
    for level in reversed(levels):
        stored = {ZSTANDARD: zstandard, ZLIB: zlib.compress}.get(scheme, bytes)(level)
        inflated = 0 if scheme == BASIS_LZ else len(level)
        entries = struct.pack("<3Q", start + len(body), len(stored), inflated) + entries
        body += stored
    header = struct.pack("<9I", vk_format, 1, width, height, 0, 0, faces, len(levels), scheme)
    return b"\xabKTX 20\xbb\r\n\x1a\n" + header + index + entries + body


def level_sizes(width, height, count):
    return [(max(width >> level, 1), max(height >> level, 1)) for level in range(count)]


# Each mode's code and its length; then the place and the size of its pattern, and their number.
UASTC_MODES = [
    (0x01, 4), (0x35, 6), (0x1D, 5, 20, 5, 30), (0x03, 5, 20, 4, 11), (0x13, 5, 20, 5, 30),
    (0x0B, 5), (0x1B, 5), (0x07, 5, 20, 5, 19), (0x17, 5), (0x0F, 5, 28, 5, 30), (0x02, 3),
    (0x00, 2), (0x06, 3), (0x1F, 5), (0x0D, 5), (0x05, 7), (0x15, 6, 29, 5, 30), (0x25, 6),
    (0x09, 4),
]


def uastc_blocks(seed):
    """Random bits, in each mode and each pattern in turn."""
    chance = random.Random(seed)
    for turn in itertools.count():
        for code, length, *pattern in UASTC_MODES:
            block = chance.getrandbits(128) >> length << length | code
            if pattern:
                place, size, count = pattern
                block = block & ~((1 << size) - 1 << place) | turn % count << place
            yield block.to_bytes(16, "little")


def uastc_file(width, height, level_count=1, seed=0, channels=(3,), **fields):
    blocks = uastc_blocks(seed)
    counts = [-(-w // 4) * -(-h // 4) for w, h in level_sizes(width, height, level_count)]
    levels = [b"".join(itertools.islice(blocks, count)) for count in counts]
    return ktx2(width, height, levels, model=UASTC, channels=channels, **fields)


class Bits:
    def __init__(self):
        self.text = ""

    def put(self, value, count):
        self.text += f"{value:0{count}b}"[::-1]

    def put_long_count(self, value, group):
        while True:
            value, low = divmod(value, 1 << group)
            self.put(low | (value > 0) << group, group + 1)
            if not value:
                return

    def put_table(self, lengths):
        """Returns each symbol's code. The lengths go in codes of 4 and 5 bits, with their runs."""
        order = [17, 18, 19, 20, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15, 16]
        own_lengths = [4] * 11 + [5] * 10
        self.put(len(lengths), 14)
        self.put(21, 5)
        for symbol in order:
            self.put(own_lengths[symbol], 3)
        own = canonical_codes(own_lengths)
        for length, same in itertools.groupby(lengths):
            left = len(list(same)) - 1
            self.text += own[length]
            for symbol, size, least in [(20, 7, 7), (19, 2, 3)] if length else [(18, 7, 11)]:
                while left >= least:
                    run = min(left, least + (1 << size) - 1)
                    self.text += own[symbol]
                    self.put(run - least, size)
                    left -= run
            self.text += own[length] * left
        return canonical_codes(lengths)

    def bytes(self):
        return int(self.text[::-1], 2).to_bytes(-(-len(self.text) // 8), "little")


def canonical_codes(lengths):
    codes, value, previous = {}, 0, 0
    for length, symbol in sorted((n, symbol) for symbol, n in enumerate(lengths) if n):
        value <<= length - previous
        codes[symbol], value, previous = f"{value:0{length}b}", value + 1, length
    return codes


def complete_lengths(count):
    """Of 1 to 16 bits if there are enough symbols, and otherwise even."""
    steep = list(range(1, 8)) if count > 200 else []
    rest = count - len(steep)
    bits = (rest - 1).bit_length()
    short = (1 << bits) - rest
    return steep + [len(steep) + bits - 1] * short + [len(steep) + bits] * (rest - short)


PALETTES, SELECTORS, HISTORY = 300, 210, 6


def etc1s_codebooks(chance, grey, raw):
    """Returns the three streams, and the codes of the slices."""
    palettes, selectors, tables = Bits(), Bits(), Bits()
    color = [palettes.put_table([5] * 32 + [0] * 20) for _ in range(3)][0]
    intensity = palettes.put_table([3] * 8)
    palettes.put(grey, 1)
    for _ in range(PALETTES):
        palettes.text += intensity[chance.getrandbits(3)]
        palettes.text += "".join(color[chance.getrandbits(5)] for _ in range(1 if grey else 3))
    selectors.put(raw << 2, 3)
    if not raw:
        selectors.put_table([8] * 256)
    selectors.put(chance.getrandbits(32 * SELECTORS), 32 * SELECTORS)
    counts = [257, PALETTES, SELECTORS + HISTORY + 1, 64]
    codes = [tables.put_table(complete_lengths(count)) for count in counts]
    tables.put(HISTORY, 13)
    return [palettes.bytes(), selectors.bytes(), tables.bytes()], codes


def etc1s_slice(chance, codes, width, height):
    def below(count):
        return chance.getrandbits(32) % count

    predictions, deltas, selectors, runs = codes
    columns, rows = -(-width // 4), -(-height // 4)
    bits, groups, last, groups_to_repeat, selectors_to_repeat = Bits(), {}, 0, 0, 0
    for y, x in itertools.product(range(rows), range(columns)):
        if x % 2 == y % 2 == 0:
            room = (columns - x + 1) // 2
            if not groups_to_repeat and x and y and room >= 3 and not below(4):
                groups_to_repeat = 3 + below(room - 2)
                bits.text += predictions[256]
                bits.put_long_count(groups_to_repeat - 3, 4)
            if groups_to_repeat:
                groups_to_repeat -= 1
            else:
                last = below(256) | (0x0F if y == 0 else 0) | (0x33 if x == 0 else 0)
                bits.text += predictions[last]
            groups[x // 2] = last
        if groups[x // 2] >> y % 2 * 4 + x % 2 * 2 & 3 == 3:
            bits.text += deltas[below(PALETTES)]
        left = columns * rows - y * columns - x
        if selectors_to_repeat:
            selectors_to_repeat -= 1
        elif left > 3 and not below(40):
            run = below(min(left - 3, 20 if below(8) else 200))
            bits.text += selectors[SELECTORS + HISTORY] + runs[min(run, 63)]
            if run >= 63:
                bits.put_long_count(run, 7)
            selectors_to_repeat = run + 2
        else:
            bits.text += selectors[below(SELECTORS) if below(2) else SELECTORS + below(HISTORY)]
    return bits.bytes()


def etc1s_file(width, height, level_count=1, seed=0, channels=(0, 15), grey=0, raw=0, **fields):
    chance = random.Random(seed)
    streams, codes = etc1s_codebooks(chance, grey, raw)
    head, levels = struct.pack("<2H4I", PALETTES, SELECTORS, *map(len, streams), 0), []
    for size in level_sizes(width, height, level_count):
        color, alpha, *_ = [etc1s_slice(chance, codes, *size) for _ in channels] + [b""]
        head += struct.pack("<5I", 0, 0, len(color), len(color) if alpha else 0, len(alpha))
        levels.append(color + alpha)
    data = head + b"".join(streams)
    return ktx2(width, height, levels, 0, ETC1S, BASIS_LZ, channels, global_data=data, **fields)

"""What an ARM instruction does, worked out from its text alone, to hold against a decoder that sees only its bits."""

import re
from typing import NamedTuple


class Effects(NamedTuple):
    reads: set
    writes: set
    moved_bytes: int


def matches(pattern, text):
    return re.fullmatch(pattern, text, re.VERBOSE) is not None


def split(operands):
    """At the commas that are outside brackets and braces."""
    return re.findall(r"(?:\{[^}]*\}|\[[^]]*\]|[^,{[])+", re.sub(r"(?<![a-z]) ", "", operands)) or [""]


def expand_ranges(operands):
    def each(found):
        first, last = int(found[2]), int(found[4])
        return ",".join(f"{found[1]}{(first + i) % 32}{found[3]}" for i in range((last - first) % 32 + 1))
    return re.sub(r"\b([vds])(\d+)((?:\.\w+|\[\])?)-[vds](\d+)(?:\.\w+|\[\])?", each, operands)


def union(find, operands):
    return set().union(*map(find, operands))


def written_back(find, operands):
    """The base register of an access that updates it."""
    for index, operand in enumerate(operands):
        if operand.startswith("[") and (operand.endswith("!") or index + 1 < len(operands)):
            return find(re.match(r"\[(\w+)", operand)[1])
    return set()


SIZES = {"b": 1, "h": 2, "s": 4, "w": 4, "d": 8, "x": 8, "q": 16}
A64_ATOMIC = r"(ld|st)(add|clr|eor|set|[su]max|[su]min)a?l?[bh]? | swpa?l?[bh]?"
A64_MERGES = r"""movk|bfi|bfxil|bfc|f?ml[as]|[su]ml[as]l2?|sqdml[as]l2?|sqrdml[as]h|[su]aba|[su]abal2?|[su]adalp
    |[su]r?sra|s[lr]i|bsl|bi[tf]|tbx|suqadd|usqadd|[su]dot|aes[ed]|sha1(c|p|m|su.)|sha256.*|.*n2"""


def a64_registers(operand):
    found = re.findall(r"(?<![.\w])([xwvbhsdq])(\d+)\b", operand)
    stack = {"r31"} if re.search(r"\bw?sp\b", operand) else set()
    return {("r" if kind in "xw" else "v") + number for kind, number in found} | stack


def a64_moved_bytes(mnemonic, operands):
    if not matches(r"(ld|st|cas|swp).*", mnemonic):
        return 0
    if operands[0].startswith("{"):
        lanes, kind = re.search(r"\.(\d*)(\w)", operands[0]).groups()
        return len(a64_registers(operands[0])) * SIZES[kind] * (1 if mnemonic.endswith("r") else int(lanes or 1))
    data = operands[matches(r"stl?x.*", mnemonic)]
    pair = matches(r"(ld|st)(n|[al]?x)?p(sw)?|casp.*", mnemonic)
    return SIZES[mnemonic[-1] if mnemonic[-1] in "bhw" else data[0]] * (1 + pair)


def a64_effects(mnemonic, text):
    operands = split(expand_ranges(text))
    targets, sources = operands[:1], operands[1:]
    if matches(r"ld(n|a?x)?p(sw)?", mnemonic):
        targets, sources = operands[:2], operands[2:]
    elif matches(r"cas.*", mnemonic):
        targets, sources = operands[:1 + mnemonic.startswith("casp")], operands
    elif matches(A64_ATOMIC, mnemonic) and not mnemonic.startswith("st"):
        targets, sources = operands[1:2], operands[::2]
    elif matches(r"f?c?cm[pn]e?|tst|st(?!l?x).*|bl?r|ret|[ct]bn?z|prfu?m|msr|[di]c", mnemonic):
        targets, sources = [], operands
    elif matches(A64_MERGES, mnemonic) and not matches("trn2", mnemonic) or operands[0].endswith("]") or (
            mnemonic in ("orr", "bic") and operands[1].startswith("#")):
        sources = operands
    reads, writes = union(a64_registers, sources), union(a64_registers, targets) | written_back(a64_registers, operands)
    if matches(r"(add|sub|adc|sbc|and|bic|neg|ngc)s|f?c?cm[pn]e?|tst", mnemonic):
        writes.add("flags")
    if matches(r"(adc|sbc|ngc)s?|f?ccm[pn]e?|f?cs(el|inc|inv|neg|etm?)|c(inc|inv|neg)|bc?\.(?!al|nv)..", mnemonic):
        reads.add("flags")
    if mnemonic in ("bl", "blr"):
        writes.add("r30")
    if mnemonic == "ret" and not text:
        reads.add("r30")
    return Effects(reads, writes, a64_moved_bytes(mnemonic, operands))


CONDITIONS = "eq|ne|cs|cc|mi|pl|vs|vc|hi|ls|ge|lt|gt|le"
# Names that only seem to end in a condition.
A32_WHOLE = r"""teq|svc|v?n?mls|smmls|vfn?ms|vcls|va?c(eq|ge|gt|le|lt)|vsel..|hlt|[su]mlals|muls|[su]mulls|lsls|movs
    |bics|adcs|sbcs|rscs|hvc"""
A32_SETS_FLAGS = r"""(and|eor|sub|rsb|add|adc|sbc|rsc|orr|orn|mov|bic|mvn|neg|lsl|lsr|asr|ror|rrx|mul|mla
    |[su]mull|[su]mlal)s"""
A32_MERGES = r"""movt|bf[ic]|[su]mlal.*|smlsld.*|umaal|vn?ml[as]l?|vfn?m[as]|vqdml[as]l|vqrdml[as]h|vabal?|vpadal|vr?sra
    |vs[lr]i|vbsl|vbi[tf]|vtbx|v[su]dot|aes[ed]|sha1(c|p|m|su.)|sha256.*|vins"""
GE = "r16"


def a32_name(mnemonic):
    """The name without its condition, type and width, and whether it had a condition."""
    name = mnemonic.split(".")[0]
    if matches(f".+({CONDITIONS})", name) and not matches(A32_WHOLE, name):
        return name[:-2], True
    return name, False


def a32_registers(operand, lane_bits=32):
    """A vector register is named by its 32-bit words, and a lane by the word that it lies in."""
    found = set()
    for kind, number, lane in re.findall(r"\b([rsdq])(\d+)\b(?:\[(\d+)\])?", operand):
        words = {"s": 1, "d": 2, "q": 4}.get(kind)
        if not words:
            found |= {kind + number} - {"r15"}
        elif lane:
            found.add(f"v{2 * int(number) + int(lane) * lane_bits // 32}")
        else:
            found |= {f"v{words * int(number) + word}" for word in range(words)}
    return found | {name for text, name in [("APSR_nzcv", "flags"), ("fpscr", "fp_flags")] if text in operand}


def a32_moved_bytes(name, operands, lane_bits):
    listed = re.findall(r"\b([rsd])\d+", next((operand for operand in operands if "{" in operand), operands[0]))
    if matches(r"v(ld|st)[1-4]", name) and "[" in operands[0]:
        return int(name[-1]) * lane_bits // 8
    if name in ("vldr", "vstr") and lane_bits == 16:
        return 2
    if matches(r"v(ld|st).*|v?push|v?pop|(ld|st)m.*", name):
        return sum(8 if kind == "d" else 4 for kind in listed)
    if matches(r"(ld|st).*|tb[bh]", name):
        return SIZES.get(name.rstrip("t")[-1:] if not name.endswith("ex") else "", 4)
    return 0


def a32_roles(name, operands, thumb):
    """The operands that are written, and those that are read."""
    stack = ["r13"]
    if matches(r"v?push|v?pop", name):
        return (stack + operands, stack) if "pop" in name else (stack, stack + operands)
    if matches(r"v?(ld|st)m.*", name):
        base = operands[:1] if operands[0].endswith("!") else []
        return (base + operands[1:], operands[:1]) if "ld" in name else (base, operands)
    if matches(r"(ldr|str|lda|stl)(ex)?d", name):
        at = matches("st.*exd", name)
        if not operands[at + 1].startswith("r"):
            operands = [*operands[:at + 1], f"r{int(operands[at][1:]) + 1}", *operands[at + 1:]]
    if matches(r"cm[pn]|tst|teq|vcmpe?|v?st(?!.ex).*|bl?x|cbn?z|pl[di]w?|tb[bh]", name):
        return [], operands
    if matches(r"vswp|vtrn|vuzp|vzip", name):
        return operands, operands
    two = matches(r"ld(r|rex|aex)d|[su]m(ull|lal|lsld).*|umaal", name) or (
        name == "vmov" and len(operands) > 2 and operands[0][0] == operands[1][0])
    short_form = thumb and len(operands) == 2 and matches(
        r"(add|sub|and|eor|lsl|lsr|asr|ror|adc|sbc|orr|bic|mul)s?", name)
    merges = matches(A32_MERGES, name) or short_form or (name in ("vorr", "vbic") and operands[1].startswith("#"))
    return operands[:1 + two], operands if merges else operands[1 + two:]


def a32_effects(mnemonic, text, thumb):
    name, conditional = a32_name(mnemonic)
    lane_bits = int((re.findall(r"\.[a-z]?(\d+)", mnemonic) or [32])[-1])
    operands = split(expand_ranges(re.sub(r"\bsp\b", "r13", text)))

    def find(operand):
        return a32_registers(operand, 32 if "dot" in name else lane_bits)

    targets, sources = a32_roles(name, operands, thumb)
    reads, writes = union(find, sources), union(find, targets) | written_back(find, operands)
    fills_part = targets and re.search(r"\[\d", targets[0]) and lane_bits < 32
    if fills_part or matches(r"vcvt[bt].*\.f16\.f\d+", mnemonic):
        reads |= find(targets[0])
    if matches(A32_SETS_FLAGS + "|cm[pn]|tst|teq", name):
        writes.add("flags")
    if matches(r"(adc|sbc|rsc|rrx)s?|vsel..", name) or "rrx" in text:
        reads.add("flags")
    writes |= {register for pattern, register in [("blx?", "r14"), ("vcmpe?", "fp_flags"),
                                                  (r"[su](add\d+|sub\d+|asx|sax)", GE)] if matches(pattern, name)}
    reads |= {GE} if name == "sel" else set()
    if conditional:  # the old value stays if the condition fails
        reads |= writes | {"flags"}
    return Effects(reads, writes, a32_moved_bytes(name, operands, lane_bits))

"""Plans for tests, and profiles for them that are imported from reports."""

PI4, TWO_CORES = "raspberry-pi-4b", "cubieboard2"


def timed(boardfit, name, cpu=1.0, mib=2, written_mib=0, read_mib=0):
    """Imports a report of GNU time, which counts in blocks of 512 bytes."""
    report = (f"{cpu:.2f}user 0.00system 0:{cpu:05.2f}elapsed 100%CPU (0avgtext+0avgdata {1024 * mib}maxresident)k\n"
              f"{2048 * read_mib}inputs+{2048 * written_mib}outputs (0major+90minor)pagefaults 0swaps\n")
    boardfit("import", "-", "-o", name, input=report)
    return boardfit.folder / name


def write(boardfit, *lines):
    (boardfit.folder / "plan.csv").write_text("".join(f"{line}\n" for line in lines))
    return "plan.csv"


def plan(boardfit, *lines, board=TWO_CORES, options=()):
    """The answer for one board."""
    return boardfit.json("plan", write(boardfit, *lines), "--board", board, *options)["estimates"][0]


def each(row, field):
    return [program[field] for program in row["programs"]]

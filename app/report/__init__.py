"""Every page: of a run, of a plan, of a study and of a domain.

Each is one file that loads nothing else.
"""

from pathlib import Path


def write_report(folder: Path) -> Path:
    """Write `report.html` into a run folder, whole or not at all.

    Raises `InputError` if it is not one.
    """
    # The other pages should not wait for the image libraries.
    from planproof.record.reading import read_record
    from planproof.report.run.page import run_page
    from planproof.verifier.files.writing import write_whole

    page = folder / "report.html"
    write_whole(page, run_page(read_record(folder)))
    return page

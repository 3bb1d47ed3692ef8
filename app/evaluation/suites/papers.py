"""The papers' own figures.

They are from other models under other conditions, and are no measurement of ours.
"""

from planproof.report.study.tables import Cell, Table

_OTHER = "other models and conditions"
_STATES = ("initial", "incomplete", "complete", "average")
_METHODS = ("plain", "CoT", "CCoT", "theirs")


def _by_size(title: str, note: str, *sizes: tuple[tuple[float, ...], ...]) -> Table:
    rows: list[list[Cell]] = []
    for size, methods in zip(("4B", "8B", "32B"), sizes, strict=True):
        for method, figures in zip(_METHODS, methods, strict=True):
            rows.append([f"Qwen3-VL-{size}", method, *figures])
    return Table(f"{title} ({_OTHER})", ("model", "method", *_STATES), rows, note)


SEMANTIC = _by_size(
    "The paper's Table I",
    "Completeness-Aware Task Planning and Execution, on 150 photographs of a real"
    " table.",
    (
        (0.56, 0.08, 0.14, 0.26),
        (0.62, 0.10, 0.14, 0.29),
        (0.58, 0.14, 0.18, 0.30),
        (0.78, 0.76, 0.86, 0.80),
    ),
    (
        (0.60, 0.14, 0.18, 0.31),
        (0.64, 0.16, 0.14, 0.31),
        (0.66, 0.18, 0.16, 0.33),
        (0.88, 0.88, 0.90, 0.89),
    ),
    (
        (0.58, 0.16, 0.20, 0.31),
        (0.60, 0.18, 0.18, 0.32),
        (0.62, 0.16, 0.16, 0.31),
        (0.86, 0.88, 0.92, 0.89),
    ),
)
COMPLETENESS = _by_size(
    "The paper's Table II",
    "It prints 90 where we give 0.90, which its average bears out.",
    (
        (0.08, 0.24, 0.14, 0.15),
        (0.12, 0.32, 0.16, 0.20),
        (0.10, 0.26, 0.12, 0.16),
        (0.10, 0.82, 0.86, 0.59),
    ),
    (
        (0.10, 0.24, 0.16, 0.17),
        (0.10, 0.26, 0.18, 0.18),
        (0.12, 0.32, 0.16, 0.20),
        (0.10, 0.82, 0.90, 0.61),
    ),
    (
        (0.12, 0.30, 0.16, 0.19),
        (0.10, 0.28, 0.16, 0.18),
        (0.12, 0.26, 0.18, 0.19),
        (0.12, 0.86, 0.92, 0.63),
    ),
)
CLOSED_LOOP = Table(
    f"The paper's Table III ({_OTHER})",
    ("model", "method", "cans", "cubes-and-balls", "kitchen", "average"),
    [
        ("Qwen3-VL-8B", "ReplanVLM", 0.1, 0.1, 0.2, 0.13),
        ("Qwen3-VL-8B", "theirs", 0.6, 0.8, 0.9, 0.77),
    ],
    "Ten trials a scene, on a real Franka.",
)
ALFRED = Table(
    f"The paper's success rates ({_OTHER})",
    ("model", "method", "seen", "unseen"),
    [
        ("GPT-4o", "LLM-Planner", "15.09%", "19.73%"),
        ("GPT-4o", "TIGER", "35.06%", "42.57%"),
    ],
    "Lim et al., in the THOR simulator, where perception and navigation can fail too.",
)
CLEANING = Table(
    f"The paper's judges ({_OTHER})",
    ("judge", "recall", "precision"),
    [
        ("GPT o4-mini", "80%", "93%"),
        ("DeepSeek-R1", "68%", "100%"),
        ("Gemini 2.5", "74%", "90%"),
        ("LLaMA 4 Scout", "74%", "85%"),
        ("its rules", "22%", "71%"),
    ],
    "One pass over 1,408 TEACh actions that its authors labelled. 96.5% of its"
    " plans settle within three rounds.",
)
VIRTUALHOME = (
    "The RADI paper (GPT-4, in the VirtualHome simulator, on other tasks) gives its"
    " figures only as a plot: as K grows, abstention falls to 0 and overall success"
    " rises."
)
DEVICES = (
    "Kinder and Käfer have 123 tasks on 29 other devices. We could not read their"
    " tables' numbers, and quote none. They find the class best for every model but"
    " GPT-4, a given class better still, and that either descriptions or meaningful"
    " names are enough."
)

"""What the benchmarks share. They run the duet that is on the PATH, in scratch directories."""
import json
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TIERS = ("core", "blocking", "deep", "triage", "correct")


@dataclass
class Result:
    status: int
    data: dict
    seconds: float


def files(subject: Path) -> list[Path]:
    return sorted(subject.glob("*.[hc]"))


def answer(subject: Path) -> dict:
    return json.loads((subject / "case.json").read_text())


def brevity(known: dict) -> list[str]:
    """Returns the options that cut a search short, if one call of the subject takes very long."""
    return ["--tests", "2"] if "long-call" in known.get("needs", []) else []


def budget(known: dict) -> list[str]:
    """Returns the options that are enough for the bugs of a subject, given its case.json."""
    budgets = json.loads((ROOT / "targets/budgets.json").read_text())
    keys = [key for key in budgets if key in ("default", known["tier"], *known.get("needs", []))]
    return budgets[keys[-1]].split() + brevity(known)


def cases() -> list[Path]:
    """Returns the subjects that are measured. The other tiers test single features, not the search."""
    subjects = (case.parent for case in ROOT.glob("targets/*/*/case.json"))
    return sorted((path for path in subjects if answer(path)["tier"] in TIERS), key=lambda path: path.name)


def target(name: str) -> Path:
    """Returns the folder of the subject with this name, whatever its group."""
    return next(ROOT.glob(f"targets/*/{name}"))


def duet(command: str, *words: object, cwd: str | None = None, program: str = "duet") -> Result:
    """Returns what the command wrote as JSON, and the wall time that it took."""
    with tempfile.TemporaryDirectory() as scratch:
        start = time.monotonic()
        done = subprocess.run([program, command, *map(str, words)], cwd=cwd or scratch, capture_output=True)
        seconds = time.monotonic() - start
        path = Path(cwd or scratch, "duet-out", "duet-bench.json" if command == "bench" else "report.json")
        return Result(done.returncode, json.loads(path.read_text()) if path.exists() else {}, seconds)


def rate(result: Result) -> float:
    return result.data["stats"]["executions"] / result.data["stats"]["search_cpu_seconds"]

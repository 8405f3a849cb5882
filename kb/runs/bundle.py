"""A run as a zip file that repeats it on another machine."""

import io
import zipfile
from collections.abc import Mapping

from django.template.loader import render_to_string

from kb.runs.models import Run, RuntimeResult
from runner.sandbox.jail import ENVIRONMENT


def bundle(run: Run, result: RuntimeResult) -> bytes:
    context = {
        "run": run,
        "result": result,
        "python": ".".join(result.python_version.split(".")[:2]),
        "environment": {k: v for k, v in ENVIRONMENT.items() if k not in ("HOME", "LANG")},
        "stand_in": run.steps.filter(runtime=result.runtime, depth="lowered").exists(),
    }
    files = {
        **run.files,
        "snippet.py": result.source,
        "fix.diff": result.fix_diff,
        "requirements.txt": "".join(f"{pin}\n" for pin in result.pins),
        "repeat.sh": render_to_string("runs/bundle/repeat.sh", context),
    }
    if context["stand_in"]:
        files["cuda_stand_in.py"] = render_to_string("runs/bundle/cuda_stand_in.txt")
    return zipped({f"run-{run.id.hex[:8]}/{name}": text for name, text in files.items() if text})


def zipped(files: Mapping[str, str | bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()

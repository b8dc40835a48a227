import os
import runpy
import zipfile

import pytest
from training.small_runs import ROOT


def test_the_wheel_check_refuses_a_large_or_incomplete_wheel(tmp_path):
    check, wheel = runpy.run_path(str(ROOT / "scripts/check_wheel.py"))["check_contents"], tmp_path / "x.whl"
    zipfile.ZipFile(wheel, "w").close()
    with pytest.raises(SystemExit, match=r"lacks.*encoder/graph\.data.*mind/person\.onnx.*\.yaml.*page\.js"):
        check(wheel)
    os.truncate(wheel, 100_000_000)
    with pytest.raises(SystemExit, match="under 100 MB"):
        check(wheel)

"""Results as one self-contained HTML page: `hf_sern.report(results)` calls `hf_sern.report.page.report`."""

import sys
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hf_sern.report.page import Report


class _CallablePackage(ModuleType):
    """Importing any module of this package binds `hf_sern.report` to the package, so the package takes the call."""

    def __call__(self, *arguments: Any, **options: Any) -> Report:
        from hf_sern.report.page import report

        return report(*arguments, **options)


sys.modules[__name__].__class__ = _CallablePackage

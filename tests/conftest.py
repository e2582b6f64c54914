"""Makes the package that was built importable, here and in the programs that tests start."""

import os
import sys

from harness import BUILD

sys.path.insert(0, str(BUILD.resolve() / "python"))
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [sys.path[0], os.environ.get("PYTHONPATH")]))

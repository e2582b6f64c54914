"""Makes the package that was built importable, here and in the programs that tests start."""

import os
import sys

from harness import BUILD

sys.path.insert(0, str(BUILD.resolve() / "python"))
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [sys.path[0], os.environ.get("PYTHONPATH")]))

# MindSpore's messages load only in pure Python. It asks for that itself, but too late once onnx has been imported.
os.environ["PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION"] = "python"

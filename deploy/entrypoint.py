"""Makes the container's workspace, then becomes the given command.

A new container has none, and `status` or `export` would take that for a mistyped folder.
"""

import os
import sys
from pathlib import Path

from vlogmine.commands.options import WRONG_CALL
from vlogmine.workspace.locating import settings_of
from vlogmine_core.errors import SetupError
from vlogmine_core.storage.workspace import Workspace

try:
    workspace = Workspace(Path(os.environ["VLOGMINE_WORKSPACE"]))
    workspace.create(settings_of(workspace).store)
    os.execvp(sys.argv[1], sys.argv[1:])
except (SetupError, OSError) as error:
    print(f"Error: cannot start {sys.argv[1]}: {error}", file=sys.stderr)
    sys.exit(WRONG_CALL)
